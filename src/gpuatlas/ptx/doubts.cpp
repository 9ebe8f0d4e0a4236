#include "gpuatlas/ptx/doubts.hpp"

#include <cstdlib>
#include <string>

#include "gpuatlas/base/text.hpp"

namespace gpuatlas::ptx {
namespace {

bool is_no_fraction(const Item& item) {
  if (item.kind != Kind::kSingle && item.kind != Kind::kDouble) return false;
  const std::string literal = text::lower(text::trim(item.text));
  if (literal.starts_with("0f")) return literal > "0f3f800000" || literal == "0f00000000";
  if (literal.starts_with("0d")) return literal > "0d3ff0000000000000" || literal == "0d0000000000000000";
  const double value = std::strtod(literal.c_str(), nullptr);
  return value <= 0 || value > 1;
}

std::string_view doubt_about_address(const Instruction& instruction, const Item& item) {
  const std::string_view mnemonic = instruction.mnemonic;
  if (item.kind == Kind::kSpecial) return "a special register as an address";
  if (item.kind == Kind::kArgument && instruction.text.starts_with('@'))
    return "a guard on the argument of a call";
  if (item.kind == Kind::kRegister && mnemonic.starts_with("st.") && text::contains(mnemonic, ".param"))
    return "a store to a parameter through a register";
  const bool on_chip = item.kind == Kind::kShared || item.kind == Kind::kLocal || item.kind == Kind::kInteger;
  return on_chip && mnemonic.starts_with("prefetch") ? "a prefetch of such an address" : "";
}

/// Where a target emulates these, each element goes to other instructions, which are stricter.
bool is_odd_in_matrix(std::string_view mnemonic, const Item& item) {
  if (mnemonic.starts_with("mma.")) return item.kind == Kind::kSpecial;
  if (!mnemonic.starts_with("wmma.")) return false;
  const bool multiplied = mnemonic.starts_with("wmma.mma") && (item.operand == 1 || item.operand == 2);
  return item.kind == Kind::kSpecial || item.kind == Kind::kSink || (multiplied && item.is_constant());
}

std::string_view doubt_about_value(const Instruction& instruction, const Item& item) {
  const std::string_view mnemonic = instruction.mnemonic;
  if (item.kind == Kind::kSink && instruction.items[0].kind == Kind::kSink &&
      instruction.text.starts_with('@') && (mnemonic.starts_with("setp.") || mnemonic.starts_with("lop3.")))
    return "a guard where the result is dropped";
  if (is_odd_in_matrix(mnemonic, item)) return "such a value in a matrix";
  if (mnemonic.starts_with("createpolicy.") && is_no_fraction(item))
    return "a fraction that is not above 0 and at most 1";
  if (mnemonic.starts_with("vmad.") && item.kind == Kind::kInteger &&
      text::contains(instruction.operands, "-"))
    return "a constant among negated operands";
  return {};
}

}  // namespace

std::string_view doubt_about(const Instruction& instruction, std::span<const Item> items) {
  for (std::size_t at = 0; at < items.size(); ++at) {
    const std::string_view doubt = at > 0 && items[at - 1].is('[')
                                       ? doubt_about_address(instruction, items[at])
                                       : doubt_about_value(instruction, items[at]);
    if (!doubt.empty()) return doubt;
  }
  return {};
}

}  // namespace gpuatlas::ptx
