#include "gpuatlas/ptx/pasted.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "gpuatlas/base/text.hpp"

namespace gpuatlas::ptx {
namespace {

/// The string literals of C++ source, joined, up to the operands of an `asm` statement.
std::string joined_literals(std::string_view source) {
  std::string joined;
  bool inside = false;
  for (std::size_t i = source.find('"'); i < source.size() && (inside || source[i] != ':'); ++i) {
    if (source[i] == '"') {
      inside = !inside;
    } else if (inside) {
      joined += source[i];
    } else if (source.substr(i).starts_with("//")) {
      i = std::min(source.find('\n', i), source.size());
    }
  }
  return joined;
}

}  // namespace

std::string pasted_ptx(std::string_view text) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 6> kTypography = {{{"\u00a0", " "},
                                                                                         {"\u200b", ""},
                                                                                         {"\u201c", "\""},
                                                                                         {"\u201d", "\""},
                                                                                         {"\u2018", "'"},
                                                                                         {"\u2019", "'"}}};
  std::string plain(text::without_bom(text));
  for (const auto& [from, to] : kTypography) text::replace_every(plain, from, to);
  std::string_view bare = text::trim(plain);
  while (bare.size() >= 2 && bare.front() == bare.back() && (bare[0] == '\'' || bare[0] == '`')) {
    bare = text::trim(bare.substr(1, bare.size() - 2));
  }
  const bool quoted = bare.starts_with('"') ||
                      ((bare.starts_with("asm") || bare.starts_with("__asm")) && text::contains(bare, "\""));
  std::string ptx = quoted ? joined_literals(bare) : std::string(bare);
  text::replace_every(ptx, "\\n", "\n");
  text::replace_every(ptx, "\\t", " ");
  text::replace_every(ptx, "%%", "%");
  return std::string(text::trim(ptx));
}

}  // namespace gpuatlas::ptx
