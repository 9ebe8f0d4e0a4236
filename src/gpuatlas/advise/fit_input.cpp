#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "gpuatlas/advise/fit.hpp"
#include "gpuatlas/base/error.hpp"
#include "gpuatlas/base/text.hpp"
#include "gpuatlas/names/typed.hpp"

namespace gpuatlas::advise {
namespace {

constexpr int kMostDemand = 1 << 30;

/// The digits of "49,152" or "49_152"; anything else as it is.
std::string without_grouping(std::string_view number) {
  std::string digits(number);
  for (std::size_t at = digits.size(); at > 4 && text::contains(",_' ", digits.substr(at - 4, 1)); at -= 4) {
    digits.erase(at - 4, 1);
  }
  return digits;
}

/// Negative if it is no size.
double read_bytes(std::string_view size) {
  const auto whole = [](std::string_view digits, auto value, auto format) {
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value, format);
    return error == std::errc{} && end == digits.data() + digits.size() ? static_cast<double>(value) : -1.0;
  };
  if (size.starts_with("0x")) return whole(size.substr(2), std::int64_t{}, 16);
  const std::size_t letters = std::min(size.find_first_not_of("0123456789.,_' "), size.size());
  const std::string number = without_grouping(text::trim(size.substr(0, letters)));
  const std::string_view unit = size.substr(letters);
  // Without a unit "49.152" is no fraction of a byte, but may be another country's 49,152.
  if (unit.empty() || unit == "b" || unit == "bytes") return whole(number, std::int64_t{}, 10);
  const std::string_view suffix = unit.substr(1);
  if (!suffix.empty() && suffix != "b" && suffix != "ib") return -1;
  const double scale = unit[0] == 'k' ? 1024 : unit[0] == 'm' ? 1024 * 1024 : 0;
  return scale == 0 ? -1 : whole(number, 0.0, std::chars_format::fixed) * scale;
}

}  // namespace

int parse_byte_count(std::string_view text) {
  const double bytes = read_bytes(text::lower(names::tidy_name(text, "a size")));
  if (bytes < 0 || bytes > kMostDemand) {
    throw BadInput(fmt::format("`{}` is not a size of shared memory", text::printable(text)),
                   "Give bytes (49152) or KiB (48K), up to 1 GiB.");
  }
  return static_cast<int>(std::ceil(bytes));
}

int parse_register_count(std::string_view text) {
  constexpr int kMost = 1'000'000;
  const std::optional<std::int64_t> count = text::to_integer(text::trim(text));
  if (count && *count >= 0 && *count <= kMost) return static_cast<int>(*count);
  throw BadInput(
      fmt::format("--regs takes a whole number from 0 to {}, not '{}'", kMost, text::printable(text)));
}

BlockShape parse_block_shape(std::string_view text) {
  std::string shape = text::lower(names::tidy_name(text, "a block size"));
  // "1,024" is one number: no extent is written with a leading zero.
  if (shape.size() == 5 && shape.substr(1, 2) == ",0") shape.erase(1, 1);
  const std::vector<std::string_view> extents = text::split(shape, "x*,() ");
  const bool unfinished = shape.starts_with('x') || shape.ends_with('x');
  std::int64_t threads = extents.empty() || extents.size() > 3 || unfinished ? 0 : 1;
  for (const std::string_view extent : extents) {
    const std::int64_t size = text::to_integer(extent).value_or(0);
    threads = size < 1 || size > kMostDemand || threads * size > kMostDemand ? 0 : threads * size;
  }
  if (threads == 0) {
    throw BadInput(fmt::format("`{}` is not a block size", text::printable(text)),
                   "Give the threads in a block, at least 1: 256, or a shape such as 16x16.");
  }
  return {.threads = static_cast<int>(threads),
          .depth = extents.size() == 3 ? static_cast<int>(*text::to_integer(extents[2])) : 1};
}

}  // namespace gpuatlas::advise
