#include "gpuatlas/ptx/variants.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "gpuatlas/base/text.hpp"

namespace gpuatlas::ptx {
namespace {

struct SymbolVariant {
  Kind kind;
  std::string_view variant;
  std::string_view name;  ///< In data/catalog/context.txt.
  bool has_size = false;
};

constexpr std::array<SymbolVariant, 10> kSymbolVariants = {{
    {Kind::kGlobal, "global", "some_global", true},
    {Kind::kShared, "shared", "some_shared", true},
    {Kind::kConst, "const", "some_const", true},
    {Kind::kLocal, "local", "some_local", true},
    {Kind::kKernelParameter, "param", "some_param", true},
    {Kind::kArgument, "argument", "some_argument"},
    {Kind::kFunction, "function", "some_procedure"},
    {Kind::kKernel, "kernel", "some_kernel"},
    {Kind::kTexture, "texref", "some_texture"},
    {Kind::kSurface, "surfref", "some_surface"},
}};

struct ConstantVariant {
  Kind kind;
  std::string_view variant;
  std::string_view text;
};

constexpr std::array<ConstantVariant, 6> kConstantVariants = {{
    {Kind::kInteger, variant::kZero, "0"},
    {Kind::kInteger, variant::kOne, "1"},
    {Kind::kInteger, variant::kLarge, "2147483629"},
    {Kind::kInteger, variant::kNegative, "-1"},
    {Kind::kSingle, variant::kSingle, "0f3F800000"},
    {Kind::kDouble, variant::kDouble, "0d3FF0000000000000"},
}};

class TrialList {
 public:
  explicit TrialList(const Slot& slot) : slot_(slot), vector_(slot.place == Place::kVector) {}

  std::vector<Trial> all() {
    const bool value = slot_.place == Place::kValue;
    const bool is_register = slot_.kind == Kind::kRegister;
    for (const TypeFacts& type : kTypes) add_registers(type.name, type.name);
    if (!slot_.suffix.empty() || slot_.sign != 0) return std::move(trials_);
    if (vector_ || (slot_.written && (slot_.operand == 0 || !value))) add_in_last_place(variant::kSink, "_");
    if (value && is_register) add_registers(variant::kBraced, own(), "{", "}");
    if (is_register && (value || (vector_ && slot_.count == 1)))
      add(variant::kTooMany, "{%v0, %v1}", fmt::format(".reg .{} %v<2>;", own()));
    if (vector_) add_vectors();
    if (vector_ || !slot_.written) add_specials();
    if (slot_.written) return std::move(trials_);
    if (slot_.place != Place::kName) add_constants();
    if (value) add_registers(variant::kNot, "pred", "!");
    if (value && is_register && slot_.type != Type::kPred) add_registers(variant::kMinus, own(), "-");
    if (is_register && slot_.place == Place::kAddress) add_registers(variant::kOffset, own(), "", "+32");
    if (value) add_sums();
    if (!vector_ && slot_.place != Place::kElement) add_symbols();
    return std::move(trials_);
  }

 private:
  std::string_view own() const { return facts(slot_.type).name; }

  void add(std::string_view variant, std::string text, std::string declarations = {}) {
    // In a vector whose elements differ, each is judged alone.
    if (slot_.place == Place::kElement && slot_.count > 1)
      text = fmt::format("{}*{}, {}", slot_.word, slot_.count - 1, text);
    trials_.push_back({Variant(variant), std::move(text), std::move(declarations)});
  }

  std::size_t count() const { return vector_ ? slot_.count : 1; }

  /// The slot with registers of this type, or with `other` at one end of its vector.
  void add_registers(std::string_view variant, std::string_view type, std::string_view before = "",
                     std::string_view after = "", std::string_view other = "", bool other_first = false) {
    std::vector<std::string> elements;
    for (std::size_t i = 0; i < count(); ++i) elements.push_back(fmt::format("%v{}{}", i, slot_.suffix));
    if (!other.empty()) (other_first ? elements.front() : elements.back()) = other;
    const std::string_view sign = slot_.sign == 0 ? "" : slot_.sign == '!' ? "!" : "-";
    add(variant,
        fmt::format("{}{}{}{}", vector_ ? "{" : before, sign, fmt::join(elements, ", "),
                    vector_ ? "}" : after),
        fmt::format(".reg .{} %v<{}>;", type, count()));
  }

  void add_in_last_place(std::string_view variant, std::string_view text) {
    add_registers(variant, facts(facts(slot_.type).untyped).name, "", "", text);
  }

  void add_among_registers(std::string_view variant, std::string_view text,
                           std::string_view declaration = "") {
    for (const bool first : {true, false}) {
      add_registers(variant::among_registers(variant, first), facts(facts(slot_.type).untyped).name, "", "",
                    text, first);
      trials_.back().declarations += declaration;
    }
  }

  void add_vectors() {
    if (slot_.written) add(variant::kBareSink, "_");
    if (slot_.count == 1) return add(variant::kBare, "%v0", fmt::format(".reg .{} %v0;", own()));
    add(variant::kTooFew, "%v0", fmt::format(".reg .{} %v0;", own()));
    if ((slot_.count == 2 || slot_.count == 4) && slot_.count * facts(slot_.type).bits <= 128)
      add(variant::kBare, "%v0", fmt::format(".reg .v{} .{} %v0;", slot_.count, own()));
    for (const TypeFacts& type : kTypes) {
      if (type.name[0] != 'b' && type.bits == facts(slot_.type).bits)
        add_among_registers(type.name, "%w", fmt::format(".reg .{} %w;", type.name));
    }
  }

  void add_constants() {
    for (const ConstantVariant& constant : kConstantVariants) {
      if (slot_.place == Place::kAddress && constant.variant != variant::kZero) continue;
      if (slot_.kind == Kind::kInteger && !slot_.word.empty() && constant.kind == Kind::kInteger) continue;
      const std::vector<std::string_view> all(count(), constant.text);
      add(constant.variant,
          vector_ ? fmt::format("{{{}}}", fmt::join(all, ", ")) : std::string(constant.text));
      if (count() > 1) add_among_registers(constant.variant, constant.text);
    }
  }

  void add_specials() {
    add_in_last_place(variant::kSpecial, variant::kSpecial);
    add_in_last_place(variant::kWideSpecial, variant::kWideSpecial);
    if (slot_.place == Place::kValue) add(variant::kGridId, Variant(variant::kGridId));
    if (slot_.type == Type::kPred) add_in_last_place(variant::kPredicateSpecial, variant::kPredicateSpecial);
    if (slot_.place != Place::kAddress && slot_.place != Place::kName)
      add_in_last_place(variant::kThreadIndex, "%tid.x");
  }

  void add_sums() {
    for (const TypeFacts& type : kTypes) add_registers(variant::with_offset(type.name), type.name, "", "+32");
    add(variant::with_offset(variant::kSpecial), "%laneid+32");
    add(variant::with_offset(variant::kWideSpecial), "%clock64+32");
  }

  void add_symbols() {
    for (const SymbolVariant& symbol : kSymbolVariants) {
      // What is read must have been written, by a call.
      add(symbol.variant,
          std::string(symbol.kind == Kind::kArgument && slot_.operand > 0 ? "some_result" : symbol.name));
      if (slot_.place == Place::kValue && symbol.has_size)
        add(variant::with_offset(symbol.variant), fmt::format("{}+32", symbol.name));
    }
  }

  const Slot& slot_;
  bool vector_;
  std::vector<Trial> trials_;
};

/// Types that differ in sign, or are small floats of one width, take the same operands.
std::string type_group(std::string_view type) {
  std::string group(type);
  if (group.size() > 1 && group[0] == 's' && group != "s2f6x2") group[0] = 'u';
  if (group.size() >= 4 && group[0] == 'e' && group[2] == 'm') group.replace(0, 4, "e8");
  return group;
}

std::string slot_group(const Slot& slot) {
  if (slot.kind == Kind::kPunctuation) return std::string(slot.text);
  // A 16-bit mask takes 16-bit registers, and other constants take wider ones or none.
  if (slot.kind == Kind::kInteger)
    return slot.word.empty() ? "imm" : slot.word.ends_with("..65535") ? "mask" : "set";
  if (slot.kind == Kind::kSpecial) return "%";
  if (slot.kind == Kind::kList) return "()";
  if (slot.kind != Kind::kRegister) return std::string(slot.word);
  const std::string_view size = slot.place != Place::kVector         ? ""
                                : slot.count == 1                    ? "*1"
                                : slot.count == 2 || slot.count == 4 ? "*2"
                                                                     : "*n";
  // Four-bit floats are packed into narrower registers than the other small ones.
  const std::string type = slot.word.starts_with("e2m1") ? std::string(slot.word) : type_group(slot.word);
  return fmt::format("{}{}{}{}", slot.written ? "=" : "", type, size,
                     slot.sign != 0 || !slot.suffix.empty() ? "." : "");
}

/// With these ptxas rewrites the instruction into others, which check their operands differently.
bool changes_checks(std::string_view opcode, std::string_view modifier, bool of_address) {
  if (opcode == "mma")
    return modifier.starts_with("m8n") || modifier.starts_with("m16n") || modifier == "and";
  if (opcode.starts_with("barrier")) return modifier == "sync" || modifier == "aligned";
  if (modifier == "v2" || modifier == "v4" || modifier == "v8")
    return opcode == "mov" || (of_address && (opcode == "atom" || opcode == "red"));
  if (opcode == "match") return modifier == "all";
  if (opcode == "mov") return modifier == "s64";  // Only .u64 may hold a texture.
  if (opcode == "prefetch") return modifier == "tensormap";
  if (modifier == "L2::cache_hint") return of_address && !text::contains(opcode, ".");
  return modifier == "rna" || (modifier == "cp_mask" && !of_address);
}

}  // namespace

std::string_view variant::of_symbol(Kind kind) {
  for (const SymbolVariant& symbol : kSymbolVariants) {
    if (symbol.kind == kind) return symbol.variant;
  }
  return {};
}

Variant variant::with_offset(std::string_view variant) { return Variant(variant) + "+4"; }

Variant variant::among_registers(std::string_view variant, bool first) {
  return first ? fmt::format("{{{},x}}", variant) : fmt::format("{{x,{}}}", variant);
}

std::vector<Trial> trials(const Slot& slot) {
  const bool varies =
      slot.kind == Kind::kRegister || slot.kind == Kind::kInteger || !variant::of_symbol(slot.kind).empty();
  return varies ? TrialList(slot).all() : std::vector<Trial>{};
}

std::span<const Slot> operand_slots(std::span<const Slot> slots, std::size_t operand) {
  const auto in_it = [&](const Slot& slot) { return slot.operand == operand; };
  const auto first = std::find_if(slots.begin(), slots.end(), in_it);
  return {first, std::find_if_not(first, slots.end(), in_it)};
}

std::string operand_key(std::string_view opcode, std::string_view mnemonic, std::span<const Slot> slots,
                        std::size_t operand) {
  const auto has_address = [](std::span<const Slot> among) {
    return std::any_of(among.begin(), among.end(),
                       [](const Slot& slot) { return slot.place == Place::kAddress; });
  };
  const bool address = has_address(operand_slots(slots, operand));
  // A texture or tensor map with its coordinates is checked alike throughout a family.
  const bool coordinates = !address && operand_slots(slots, operand).front().is('[');
  std::string key(coordinates ? opcode.substr(0, opcode.find('.')) : opcode);
  for (const std::string_view modifier : text::split(coordinates ? "" : mnemonic, ".")) {
    const ModifierClass kind = modifier_class(modifier);
    if (kind == ModifierClass::kType && !address) key.append(".").append(type_group(modifier));
    if (changes_checks(opcode, modifier, address)) key.append(".").append(modifier);
    if (kind == ModifierClass::kSpace && (address || !has_address(slots))) key.append(".").append(modifier);
  }
  key.append(" ").append(std::to_string(operand + 1));
  for (const Slot& slot : operand_slots(slots, operand)) key.append(" ").append(slot_group(slot));
  return key;
}

}  // namespace gpuatlas::ptx
