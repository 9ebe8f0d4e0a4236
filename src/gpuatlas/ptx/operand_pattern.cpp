#include "gpuatlas/ptx/operand_pattern.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <optional>

#include "gpuatlas/base/error.hpp"
#include "gpuatlas/base/text.hpp"

namespace gpuatlas::ptx {
namespace {

/// The bits that one element takes in a register.
std::int64_t element_bits(std::string_view type) {
  if (type == "pred") return 1;
  if (type == "bf16") return 16;
  if (type == "tf32") return 32;
  if (type == "e2m1") return 4;
  if (type.starts_with("ue")) type.remove_prefix(1);
  if (type == "s2f6" || (type.size() == 4 && type[0] == 'e' && type[2] == 'm')) return 8;
  if (type.empty() || !text::contains("bsuf", type.substr(0, 1))) return 0;
  const std::int64_t bits = text::to_integer(type.substr(1)).value_or(0);
  return bits >= 4 && bits <= 128 ? bits : 0;
}

/// Removes and returns the characters up to the next punctuation.
std::string_view take_word(std::string_view& rest) {
  static constexpr text::CharacterSet kPunctuation(" ,{}[]()|!-+=*");
  const std::string_view word = rest.substr(0, kPunctuation.find(rest));
  rest.remove_prefix(word.size());
  return word;
}

/// The `*4` after a type.
int take_count(std::string_view& rest) {
  if (!rest.starts_with('*')) return 1;
  rest.remove_prefix(1);
  return static_cast<int>(
      std::clamp<std::int64_t>(text::to_integer(take_word(rest)).value_or(0), 0, kRegistersPerClass));
}

void write_registers(std::string_view prefix, int first, int count, std::string_view suffix,
                     std::string& text) {
  constexpr std::size_t kCommaAndDigits = 5;
  const std::size_t start = text.size();
  text.resize(start + static_cast<std::size_t>(count) * (prefix.size() + suffix.size() + kCommaAndDigits));
  char* out = text.data() + start;
  for (int number = first; number < first + count; ++number) {
    if (number > first) out = std::copy_n(", ", 2, out);
    for (const char c : prefix) *out++ = c;
    out = std::to_chars(out, out + 3, number).ptr;
    for (const char c : suffix) *out++ = c;
  }
  text.resize(static_cast<std::size_t>(out - text.data()));
}

void write_pattern(std::string_view pattern, std::string& text, std::vector<PatternRegister>* registers) {
  std::array<int, kRegisterClasses.size()> used{};
  for (std::string_view rest = pattern; !rest.empty();) {
    const char role = rest[0] == '=' || rest[0] == '+' ? rest[0] : '\0';
    if (role != '\0') rest.remove_prefix(1);
    const std::string_view word = take_word(rest);
    const std::string_view type = word.substr(0, word.find('.'));
    if (role == '\0' && word.empty()) {
      text += rest[0];
      rest.remove_prefix(1);
    } else if (const RegisterClass* const kind = register_class(type)) {
      const int count = take_count(rest);
      int& number = used[static_cast<std::size_t>(kind - kRegisterClasses.data())];
      if (count < 1 || number + count >= kRegistersPerClass)
        throw BadInput(fmt::format("bad register count in '{}'", pattern));
      for (int i = 0; registers != nullptr && i < count; ++i) {
        registers->push_back({.name = fmt::format("{}{}", kind->prefix, number + i + 1),
                              .type = std::string(type),
                              .read = role != '=',
                              .written = role != '\0',
                              .address = i == 0 && text.ends_with('[')});
      }
      write_registers(kind->prefix, number + 1, count, word.substr(type.size()), text);
      number += count;
    } else if (word == "imm" && rest.starts_with('(')) {
      const std::string_view set = rest.substr(1, rest.find(')') - 1);
      text += set.substr(0, set.find_first_of(".;"));
      rest.remove_prefix(std::min(set.size() + 2, rest.size()));
    } else {
      text.append(role == '+' ? "+" : "").append(word == "imm" ? "1" : word);
    }
  }
}

}  // namespace

const RegisterClass* register_class(std::string_view type) {
  const std::size_t x = type.find('x');
  const std::int64_t lanes =
      x == std::string_view::npos ? 1 : text::to_integer(type.substr(x + 1)).value_or(0);
  const std::int64_t bits = element_bits(type.substr(0, x)) * std::clamp<std::int64_t>(lanes, 0, 128);
  const bool is_float = type == "f32" || type == "f64";
  const auto* found =
      std::find_if(kRegisterClasses.begin(), kRegisterClasses.end(),
                   [&](const RegisterClass& c) { return c.bits == bits && (c.type[0] == 'f') == is_float; });
  return found == kRegisterClasses.end() ? nullptr : found;
}

std::vector<std::int64_t> integer_set(std::string_view text) {
  std::vector<std::int64_t> values;
  for (const std::string_view part : text::split(text, ";")) {
    std::vector<std::int64_t> bounds;
    for (const std::string_view number : text::split(part, "./")) {
      const std::optional<std::int64_t> value = text::to_integer(number);
      if (!value) return {};
      bounds.push_back(*value);
    }
    if (bounds.empty()) return {};
    const std::int64_t step = bounds.size() > 2 ? std::max<std::int64_t>(bounds[2], 1) : 1;
    for (std::int64_t v = bounds[0]; v <= bounds[bounds.size() > 1 ? 1 : 0]; v += step) values.push_back(v);
  }
  return values;
}

std::string write_operands(std::string_view pattern, std::string text) {
  write_pattern(pattern, text, nullptr);
  return text;
}

std::vector<PatternRegister> pattern_registers(std::string_view pattern) {
  std::string text;
  std::vector<PatternRegister> registers;
  write_pattern(pattern, text, &registers);
  return registers;
}

}  // namespace gpuatlas::ptx
