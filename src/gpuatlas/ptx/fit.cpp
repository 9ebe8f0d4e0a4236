#include "gpuatlas/ptx/fit.hpp"

#include <algorithm>
#include <array>

namespace gpuatlas::ptx {
namespace {

bool is_integer(Type type) { return facts(type).name[0] == 'u'; }

/// In a vector, neighbours must be of one sort unless either is untyped.
enum class Sort : std::uint8_t { kUntyped, kInteger, kFloat, kHalfPair, kPredicate };

Sort sort_of(const Item& item) {
  if (item.kind != Kind::kRegister)
    return item.kind == Kind::kInteger ? Sort::kInteger : item.is_constant() ? Sort::kFloat : Sort::kUntyped;
  if (item.type == Type::kF16x2) return Sort::kHalfPair;
  if (item.type == Type::kPred) return Sort::kPredicate;
  return is_integer(item.type)             ? Sort::kInteger
         : facts(item.type).name[0] == 'f' ? Sort::kFloat
                                           : Sort::kUntyped;
}

bool has_type(const Item& item, Type type) {
  switch (item.kind) {
    case Kind::kRegister: return item.type == type;
    case Kind::kSingle: return type == Type::kF32;
    case Kind::kDouble: return type == Type::kF64;
    case Kind::kInteger: return type == Type::kU64;
    default: return item.kind != Kind::kSpecial;
  }
}

bool clash(const Item& a, const Item& b) {
  return sort_of(a) != sort_of(b) && sort_of(a) != Sort::kUntyped && sort_of(b) != Sort::kUntyped;
}

/// The variants of a vector are measured one at a time, and these do not always hold together. A predicate
/// passes the parser, and then fails or not by chance.
bool is_untried_mixture(std::span<const Item> elements) {
  const auto has = [&](Kind kind) { return std::ranges::count(elements, kind, &Item::kind) != 0; };
  const auto has_sort = [&](Sort sort) { return std::ranges::count(elements, sort, sort_of) != 0; };
  return has_sort(Sort::kPredicate) || (has(Kind::kSingle) && has(Kind::kDouble)) ||
         (has(Kind::kSpecial) && std::ranges::any_of(elements, &Item::is_constant)) ||
         std::ranges::count_if(std::array{Sort::kInteger, Sort::kFloat, Sort::kHalfPair}, has_sort) > 1;
}

/// ptxas counts a predicate as 32 bits there.
int size_in_vector(Type type) { return type == Type::kPred ? 32 : facts(type).bits; }

bool differ_in_size(const Item& a, const Item& b) {
  return a.kind == Kind::kRegister && b.kind == Kind::kRegister &&
         size_in_vector(a.type) != size_in_vector(b.type);
}

std::string_view constant_variant(const Item& item) {
  if (item.kind != Kind::kInteger) return item.kind == Kind::kSingle ? variant::kSingle : variant::kDouble;
  return item.value == 0   ? variant::kZero
         : item.value == 1 ? variant::kOne
         : item.value < 0  ? variant::kNegative
                           : variant::kLarge;
}

std::string_view special_variant(const Item& item) {
  constexpr std::array<std::string_view, 5> kByClass = {"", variant::kThreadIndex, variant::kSpecial,
                                                        variant::kWideSpecial, variant::kPredicateSpecial};
  if (item.text == variant::kGridId) return variant::kGridId;
  return kByClass[static_cast<std::size_t>(item.value)];
}

class Fitter {
 public:
  Fitter(std::span<const Slot> slots, std::span<const Item> items, std::size_t first)
      : slots_(slots), items_(items), fit_{.item = first} {}

  Fit run() {
    for (; fit_.slot < slots_.size(); ++fit_.slot) {
      if (slots_[fit_.slot].kind == Kind::kList) continue;
      if (fit_.item == items_.size() || !fit_slot(slots_[fit_.slot])) return std::move(fit_);
    }
    fit_.fits = true;
    return std::move(fit_);
  }

 private:
  bool depart(std::size_t item, std::string_view variant, std::string_view or_else = {}) {
    fit_.departures.push_back({fit_.slot, item, Variant(variant), Variant(or_else)});
    return !variant.empty();
  }

  bool advance_if(bool fits, std::size_t items = 1) {
    fit_.item += fits ? items : 0;
    return fits;
  }

  bool fit_slot(const Slot& slot) {
    const std::size_t at = fit_.item;
    const Item& item = items_[at];
    if (slot.is('[') && item.indexed && fit_.slot + 2 < slots_.size() && slots_[fit_.slot + 2].is(']')) {
      ++fit_.slot;  // `table[4]` is an address without its brackets.
      const bool fits = item.kind != Kind::kRegister && fit_scalar(slots_[fit_.slot], at) &&
                        slots_[fit_.slot + 1].suffix.empty();
      ++fit_.slot;
      return advance_if(fits);
    }
    if (slot.kind == Kind::kPunctuation) return advance_if(item.is(slot.sign) && item.suffix == slot.suffix);
    if (slot.place == Place::kVector) return fit_vector(slot);
    if (item.is('{') && slot.kind == Kind::kRegister && slot.place == Place::kValue) {
      const std::size_t length = vector_length(items_, at);
      return advance_if(
          length == 1 ? fit_reshaped(slot, at + 1, variant::kBraced) : depart(at, variant::kTooMany),
          length + 2);
    }
    for (std::size_t i = 0; i < slot.count; ++i) {
      if (items_[fit_.item].lanes > 1 || !advance_if(fit_scalar(slot, fit_.item))) return false;
    }
    return true;
  }

  /// With braces added or left out, which was measured with a register.
  bool fit_reshaped(const Slot& slot, std::size_t at, std::string_view how) {
    const Item& item = items_[at];
    const bool plain = item.kind == Kind::kRegister || item.kind == Kind::kAnything;
    fit_.untried = fit_.untried || !plain || item.offset || item.sign != 0;
    return depart(how == variant::kBraced ? at - 1 : at, how) && fit_scalar(slot, at);
  }

  bool fit_scalar(const Slot& slot, std::size_t at) {
    const Item& item = items_[at];
    if (item.kind == Kind::kPunctuation) return false;
    if (slot.place == Place::kElement && differ_in_size(items_[at - 1], item)) return false;
    if (slot.kind == Kind::kCallTargets && (item.kind == Kind::kGlobal || item.kind == Kind::kConst))
      return true;
    if (slot.kind == Kind::kSpecial) {
      return item.kind == Kind::kSpecial && item.text == slot.word && item.suffix == slot.suffix &&
             item.sign == 0 && !item.offset;
    }
    if (item.kind != Kind::kSpecial && item.suffix != slot.suffix) return false;
    if (item.sign == '!' && slot.sign == 0 && slot.type != Type::kPred)
      return item.kind == Kind::kRegister && item.type == Type::kPred && depart(at, variant::kNot);
    if (item.sign != slot.sign) {
      if (slot.sign != 0 || (item.sign == '!') != (slot.type == Type::kPred)) return false;
      if (item.kind != Kind::kRegister && item.kind != Kind::kAnything && item.kind != Kind::kSpecial)
        return false;
      depart(at, item.sign == '!' ? variant::kNot : variant::kMinus);
    }
    if (item.kind == Kind::kAnything) {
      if (slot.kind == Kind::kInteger) fit_.assumed_constants.push_back(fit_.slot);
      return slot.kind != Kind::kSink;
    }
    if (slot.kind == Kind::kInteger && item.kind == Kind::kInteger) {
      fit_.by_value = fit_.by_value || !slot.word.empty();
      return slot.word.empty() ? depart(at, constant_variant(item)) : set_holds(slot.word, item.value);
    }
    if (item.kind == slot.kind && item.kind != Kind::kRegister &&
        (!item.offset || slot.place == Place::kAddress))
      return true;
    if (slot.kind == Kind::kSink) return false;
    return fit_value(slot, at);
  }

  bool fit_value(const Slot& slot, std::size_t at) {
    const Item& item = items_[at];
    if (item.kind == Kind::kRegister || item.kind == Kind::kSpecial) {
      if (item.indexed) return false;
      const bool special = item.kind == Kind::kSpecial;
      if (item.offset && slot.place != Place::kAddress)
        return depart(at, variant::with_offset(special ? special_variant(item) : facts(item.type).name));
      if (item.offset && slot.kind == Kind::kRegister) depart(at, variant::kOffset);
      if (special) return depart(at, special_variant(item));
      return (slot.kind == Kind::kRegister && item.type == slot.type) || depart(at, facts(item.type).name);
    }
    if (item.is_constant()) {
      return depart(at, slot.place == Place::kAddress && item.kind == Kind::kInteger
                            ? variant::kZero
                            : constant_variant(item));
    }
    if (item.kind == Kind::kSink) return depart(at, variant::kSink);
    // A sampler exists only in another texture mode than that of the probes.
    if (item.kind == Kind::kSampler) {
      return (slot.place == Place::kName && slot.type == Type::kB64) ||
             depart(at, variant::of_symbol(Kind::kTexture));
    }
    const bool offset = (item.offset || item.indexed) && slot.place != Place::kAddress;
    const auto symbol = [&](Kind kind) {
      return offset ? variant::with_offset(variant::of_symbol(kind)) : Variant(variant::of_symbol(kind));
    };
    if (item.kind != Kind::kFunctionParameter) return depart(at, symbol(item.kind));
    // A function may read its parameter in either way, but not write it.
    const bool loads = slot.place == Place::kAddress && slot.operand > 0;
    return (loads && slot.kind != Kind::kRegister) ||
           depart(at, symbol(Kind::kKernelParameter), loads ? variant::of_symbol(Kind::kArgument) : "");
  }

  bool fit_vector(const Slot& slot) {
    const std::size_t open = fit_.item;
    const Item& first = items_[open];
    if (!first.is('{')) {
      const bool named =
          first.kind == Kind::kAnything || (first.kind == Kind::kRegister && first.lanes == slot.count);
      if (!named && (first.kind == Kind::kPunctuation || first.lanes != 1)) return false;
      if (first.kind == Kind::kSink) return advance_if(depart(open, variant::kBareSink));
      return advance_if(named || slot.count == 1 ? fit_reshaped(slot, open, variant::kBare)
                                                 : depart(open, variant::kTooFew));
    }
    const std::size_t length = vector_length(items_, open);
    return advance_if(length == slot.count ? fit_elements(slot, open + 1, open + 1 + length)
                                           : slot.count == 1 && depart(open, variant::kTooMany),
                      length + 2);
  }

  /// ptxas's rules for any vector: one size, no clash of sorts, and not only sinks.
  static bool go_together(std::span<const Item> elements) {
    const auto first_register = std::ranges::find(elements, Kind::kRegister, &Item::kind);
    for (const Item& item : elements) {
      if (item.lanes > 1 ||
          (!item.suffix.empty() && item.kind != Kind::kSpecial && item.kind != Kind::kAnything))
        return false;
      if (&item != elements.data() && clash(item, (&item)[-1])) return false;
      if (first_register != elements.end() && differ_in_size(*first_register, item)) return false;
    }
    return elements.size() == 1 ||
           std::ranges::count(elements, Kind::kSink, &Item::kind) != std::ssize(elements);
  }

  bool fit_elements(const Slot& slot, std::size_t begin, std::size_t end) {
    const std::span<const Item> elements = items_.subspan(begin, end - begin);
    if (!go_together(elements)) return false;
    fit_.untried = fit_.untried || is_untried_mixture(elements);
    const bool all_constant = std::ranges::all_of(elements, &Item::is_constant);
    const auto first = std::ranges::find(elements, Kind::kRegister, &Item::kind);
    const bool mixed = first != elements.end() && std::ranges::any_of(elements, [&](const Item& item) {
                         return !has_type(item, first->type);
                       });
    for (std::size_t at = begin; at < end; ++at) {
      const Item& item = items_[at];
      const TypeFacts& type = facts(item.type);
      if (item.kind == Kind::kRegister) {
        if (mixed && type.name[0] != 'b' && type.bits == facts(slot.type).bits)
          depart(at, variant::among_registers(type.name, at == begin));
        else if (mixed && item.type == Type::kF16x2)
          depart(at, type.name);
      } else if (item.is_constant() && !all_constant) {
        depart(at, variant::among_registers(constant_variant(item), at == begin));
      } else if (item.kind != Kind::kAnything && !fit_value(slot, at)) {
        return false;
      }
    }
    if (first == elements.end()) return true;
    // Registers of several types count as untyped.
    const Type type = !mixed                       ? first->type
                      : first->type == Type::kPred ? Type::kB32
                                                   : facts(first->type).untyped;
    return type == slot.type || depart(static_cast<std::size_t>(&*first - items_.data()), facts(type).name);
  }

  std::span<const Slot> slots_;
  std::span<const Item> items_;
  Fit fit_;
};

}  // namespace

Fit fit_items(std::span<const Slot> slots, std::span<const Item> items, std::size_t first) {
  return Fitter(slots, items, first).run();
}

}  // namespace gpuatlas::ptx
