#include "gpuatlas/ptx/matcher.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include "gpuatlas/base/text.hpp"
#include "gpuatlas/ptx/catalog.hpp"
#include "gpuatlas/ptx/doubts.hpp"
#include "gpuatlas/ptx/overlooked.hpp"

namespace gpuatlas::ptx {
namespace {

/// ptxas lets these stand twice in a mnemonic, and no others.
constexpr std::array<std::string_view, 9> kRepeatable = {"sync",   "uni", "sat", "satfinite", "relu",
                                                         "approx", "NaN", "cc",  "shiftamt"};

/// Wherever its operands are sure.
bool is_refused(const Reading& reading) {
  return std::ranges::count(reading.bounds, Outcome::kRejected, &Outcome::kind) != 0;
}

/// Walks the operand patterns of some spellings, giving up on each at the first operand that does not fit.
class OperandSearch {
 public:
  explicit OperandSearch(std::span<const Item> items) : items_(items) {}

  Match run(std::span<const Spelling> mnemonics) {
    for (const Spelling& mnemonic : mnemonics) {
      spelling_ = mnemonic;
      pieces_ = pieces_of(mnemonic.rule->operands, ',');
      step(0, 0, 0);
    }
    // A spelling that has the operands as they are speaks for itself.
    const auto exact =
        std::find_if(fitting_.begin(), fitting_.end(), [](const auto& one) { return one.second == 0; });
    const bool open = std::any_of(items_.begin(), items_.end(),
                                  [](const Item& item) { return item.kind == Kind::kAnything; });
    if (exact != fitting_.end() && !open) fitting_ = {*exact};
    for (const auto& [spelling, departures] : fitting_) read(spelling);
    match_.overlooked = !match_.readings.empty() && std::ranges::all_of(match_.readings, is_refused);
    if (!match_.readings.empty() && !match_.overlooked) match_.misfit.reset();
    return std::move(match_);
  }

 private:
  void step(std::size_t piece, std::size_t item, std::size_t departures) {
    if (piece == pieces_.size()) {
      if (item < items_.size()) return miss(item, "", spelling_, true);
      for (Spelling& whole : spelling_.completions(false))
        fitting_.emplace_back(std::move(whole), departures);
      return;
    }
    spelling_.settle(pieces_[piece], [&](const std::string& filled) {
      const std::vector<Slot> slots = parse_slots(filled);
      const Fit fit = fit_items(slots, items_, item);
      match_.by_value = match_.by_value || fit.by_value;
      if (fit.fits) return step(piece + 1, fit.item, departures + fit.departures.size());
      const Slot& slot = slots[std::min(fit.slot, slots.size() - 1)];
      if (slot.kind == Kind::kInteger && fit.item < items_.size() &&
          items_[fit.item].kind == Kind::kInteger) {
        out_of_set_.emplace(fit.item, describe(slot));
      }
      miss(fit.item, describe(slot), spelling_, true);
    });
  }

  void miss(std::size_t item, const std::string& wanted, const Spelling& spelling, bool by_shape) {
    std::optional<Misfit>& best = match_.misfit;
    const auto depth = std::pair(!by_shape, item);
    if (best && depth < std::pair(!best->by_shape, best->item)) return;
    if (!best || depth != std::pair(!best->by_shape, best->item)) best = Misfit{item, {}, by_shape, {}};
    if (!wanted.empty() && std::find(best->wanted.begin(), best->wanted.end(), wanted) != best->wanted.end())
      return;
    if (!wanted.empty()) best->wanted.push_back(wanted);
    best->spellings.push_back(spelling);
  }

  /// Adds the spelling's reading, if ptxas takes its departures.
  void read(const Spelling& spelling) {
    const std::string pattern = spelling.rule->operand_pattern(spelling.choice);
    const std::vector<Slot> slots = parse_slots(pattern);
    const Fit fit = fit_items(slots, items_);
    Reading reading{spelling};
    for (const Departure& departure : fit.departures) {
      if (!judge(departure, slots, reading)) return;
    }
    if (fit.untried) reading.cast_doubt("the atlas has not measured such a mixture in one operand");
    for (const std::size_t slot : fit.assumed_constants) {
      reading.assumptions.push_back(
          fmt::format("operand {} must be {}{}", slots[slot].operand + 1,
                      slots[slot].word.empty() ? "" : "a constant: ", describe(slots[slot])));
    }
    reading.witnesses = spelling.witnesses();
    match_.readings.push_back(std::move(reading));
  }

  bool judge(const Departure& departure, std::span<const Slot> slots, Reading& reading) {
    const Slot& slot = slots[departure.slot];
    const Spelling& spelling = reading.spelling;
    const bool wrong_length = departure.variant == variant::kTooMany || departure.variant == variant::kTooFew;
    // The catalog lists which operands of vmad may be negated together, and what mov may pack.
    if ((departure.variant == variant::kMinus && spelling.opcode() == "vmad") ||
        (wrong_length && spelling.opcode() == "mov")) {
      miss(departure.item, describe(slot), spelling, false);
      return false;
    }
    const auto measured = VariantTable::shipped().find(
        operand_key(spelling.opcode(), spelling.rule->mnemonic(spelling.choice), slots, slot.operand));
    if (!measured) {
      reading.cast_doubt(fmt::format("the atlas has not measured what operand {} may be", slot.operand + 1));
      return true;
    }
    const auto place = &slot - operand_slots(slots, slot.operand).data();
    const std::string_view words = measured->at(static_cast<std::size_t>(place));
    const auto takes = [&](std::string_view variant) {
      return VariantTable::outcome(words, variant).kind == Outcome::kAccepted;
    };
    Outcome outcome = VariantTable::outcome(
        words, takes(departure.variant) || departure.or_else.empty() ? departure.variant : departure.or_else);
    if (wrong_length && outcome.kind != Outcome::kRejected)
      outcome = {.unsure_to = VariantTable::shipped().newest_release()};
    const bool unsure = outcome.unsure_to != Version{};
    const auto listed = out_of_set_.find(departure.item);
    // What varies from form to form is then the set, which the catalog has.
    if (unsure && slot.place == Place::kVector && listed != out_of_set_.end()) outcome = {};
    if (outcome.kind == Outcome::kRejected) {
      if (listed == out_of_set_.end() && is_limited(departure.variant, takes)) {
        reading.cast_doubt(
            fmt::format("ptxas limits the constant in operand {}, and the atlas does not know to what",
                        slot.operand + 1));
        return true;
      }
      miss(departure.item, listed != out_of_set_.end() ? listed->second : describe(slot), spelling, false);
      if (outcome.unsure_to == Version{}) return false;
    }
    if (unsure && reading.sure) {
      reading.doubt = fmt::format("ptxas takes such an operand {} in some forms, or on some targets, only",
                                  slot.operand + 1);
    }
    reading.faults = reading.faults || outcome.kind == Outcome::kFault;
    if (unsure || outcome.bounded()) reading.bounds.push_back(std::move(outcome));
    return true;
  }

  /// Whether the variant is a large constant, where a small one is taken.
  template <typename Takes>
  static bool is_limited(const Variant& refused, Takes takes) {
    const std::size_t at = refused.find(variant::kLarge);
    const auto instead = [&](std::string_view small) {
      return takes(Variant(refused).replace(at, variant::kLarge.size(), small));
    };
    return at != Variant::npos && (instead(variant::kZero) || instead(variant::kOne));
  }

  std::span<const Item> items_;
  Spelling spelling_;
  std::vector<std::string_view> pieces_;
  std::vector<std::pair<Spelling, std::size_t>> fitting_;  ///< Each with its number of departures.
  std::map<std::size_t, std::string> out_of_set_;  ///< By item: the values that the catalog lists for it.
  Match match_;
};

std::string_view letters_of(std::string_view name) {
  return name.substr(0, name.find_first_of("0123456789."));
}

}  // namespace

Matcher::Matcher() : index_(catalog_index()) {}

std::span<const Rule* const> Matcher::rules(std::string_view first_word) {
  const auto [entry, is_new] = by_word_.try_emplace(std::string(first_word));
  if (is_new) {
    for (Rule& rule : index_.rules([&](std::string_view word) { return word == first_word; })) {
      entry->second.push_back(&rules_.emplace_back(std::move(rule)));
    }
  }
  return entry->second;
}

std::span<const Spelling> Matcher::spellings(std::string_view mnemonic) {
  const auto [entry, is_new] = by_mnemonic_.try_emplace(std::string(mnemonic));
  if (!is_new) return entry->second;
  std::vector<std::string_view> words;
  for (const std::string_view word : text::split(mnemonic, ".")) {
    const bool repeats = std::count(kRepeatable.begin(), kRepeatable.end(), word) != 0 &&
                         std::count(words.begin(), words.end(), word) != 0;
    if (!repeats || (word == "NaN" && words[0] == "tcgen05")) words.push_back(word);
  }
  if (!words.empty() && !mnemonic.ends_with('.') && !text::contains(mnemonic, "..")) {
    for (MnemonicMatch& match : match_mnemonic(rules(words[0]), words))
      entry->second.push_back(std::move(match.spelling));
  }
  return entry->second;
}

const std::vector<std::string>& Matcher::special_registers() {
  if (!special_names_.empty()) return special_names_;
  std::set<std::string> names;
  for (const std::string_view mnemonic : {"mov.u32", "mov.u64", "mov.pred"}) {
    for (const Spelling& open : spellings(mnemonic)) {
      for (const Spelling& spelling : open.completions(true)) {
        const std::string pattern = spelling.rule->operand_pattern(spelling.choice);
        if (text::contains(pattern, "%")) names.insert(pattern.substr(pattern.find('%')));
      }
    }
  }
  special_names_.assign(names.begin(), names.end());
  return special_names_;
}

const std::optional<Matcher::Special>& Matcher::special(const Item& item) {
  const std::string name = std::string(item.text).append(item.suffix);
  const bool is_new = !specials_.contains(name);
  std::optional<Special>& found = specials_[name];
  constexpr std::array<std::pair<std::string_view, SpecialClass>, 5> kReads = {
      {{"mov.u16", SpecialClass::kThreadIndex},
       {"mov.u32", SpecialClass::kWord},
       {"mov.u64", SpecialClass::kWide},
       {"mov.pred", SpecialClass::kPredicate},
       {"mov.v4.u32", SpecialClass::kOther}}};
  for (const auto& [mnemonic, kind] : kReads) {
    if (!is_new || found) break;
    for (Spelling spelling : spellings(mnemonic)) {
      spelling.settle(spelling.rule->operands, [&, read_as = kind](const std::string& pattern) {
        if (!text::trim(pattern).ends_with(name)) return;
        found = Special{read_as, spelling.completions(false).at(0).witnesses()};
      });
    }
  }
  return found;
}

/// `mov.u32 %r1, %thread_id` is a mistake, where `mov.u32 %index, %start` has the user's own names.
bool Matcher::looks_special(const Item& item, const Instruction& instruction) {
  const bool reads = instruction.mnemonic.starts_with("mov.") || instruction.mnemonic.starts_with("cvt.");
  if (!reads || item.operand != 1 || instruction.items.back().kind == Kind::kPunctuation) return false;
  const std::string_view stem = letters_of(item.text);
  if (instruction.items[0].kind == Kind::kRegister && stem.size() > 5 && stem.size() == item.text.size())
    return true;
  const std::vector<std::string>& names = special_registers();
  return std::any_of(names.begin(), names.end(), [&](const std::string& name) {
    return letters_of(name) == text::lower(stem) ||
           (stem.size() > 5 && text::edit_distance(letters_of(name), stem) == 1);
  });
}

bool Matcher::resolve(Item& item, const Instruction& instruction, Undeclared undeclared) {
  const bool may_be_special = item.text.size() > 3 && item.text[0] == '%' && !is_digit(item.text[1]);
  if (may_be_special && special(item)) {
    item.kind = Kind::kSpecial;
    item.value = static_cast<std::int64_t>(special(item)->kind);
    return true;
  }
  if (undeclared != Undeclared::kIsMistake) item.kind = context_kind(item.text);
  if (item.kind != Kind::kUndeclared) return true;
  if (undeclared != Undeclared::kIsAnything || (may_be_special && looks_special(item, instruction)))
    return false;
  item.kind = Kind::kAnything;
  if (item.suffix.size() == 2 && text::contains("xyzwrgba", item.suffix.substr(1))) item.suffix = {};
  return true;
}

Match Matcher::match(const Instruction& instruction, Undeclared undeclared) {
  Match found = match(spellings(instruction.mnemonic), instruction, undeclared);
  if ((found.readings.empty() || found.overlooked) && found.unknown_name.empty())
    read_repairs(instruction, undeclared, found);
  return found;
}

void Matcher::read_repairs(Instruction instruction, Undeclared undeclared, Match& malformed) {
  for (const Repair& repair : repairs_of(instruction.mnemonic, instruction.items, malformed.by_value)) {
    instruction.mnemonic = repair.mnemonic;
    instruction.items = repair.items;
    Match mended = match(spellings(repair.mnemonic), instruction, undeclared);
    malformed.by_value = malformed.by_value || mended.by_value;
    const std::size_t before = malformed.readings.size();
    for (Reading& reading : mended.readings) {
      reading.cast_doubt(fmt::format("ptxas overlooks {} in some forms", repair.mistake));
      reading.faults = false;
      if (repair.until != Version{}) reading.bounds.push_back({.unsure_to = repair.until});
      malformed.readings.push_back(std::move(reading));
      malformed.overlooked = true;
    }
    if (malformed.readings.size() > before) return;
  }
}

Match Matcher::match(std::span<const Spelling> mnemonics, const Instruction& instruction,
                     Undeclared undeclared) {
  if (mnemonics.empty()) return {};
  std::vector<Item> items = instruction.items;
  for (Item& item : items) {
    const bool unknown = item.kind == Kind::kList
                             ? !item.text.empty() && undeclared == Undeclared::kIsMistake
                             : item.kind == Kind::kUndeclared && !resolve(item, instruction, undeclared);
    if (unknown) return {.unknown_name = std::string(item.text).append(item.suffix)};
    // The catalog lists a few of the 4,096 ways to pick four bytes.
    const bool picks_bytes = item.suffix.size() == 6 && item.suffix.starts_with(".b") &&
                             item.suffix.find_first_not_of("01234567", 2) == std::string_view::npos;
    if (picks_bytes && item.operand > 0) item.suffix = ".b3210";
  }
  // The lists of a call follow from the function that it calls, and are not judged.
  std::erase_if(items, [](const Item& item) { return item.kind == Kind::kList; });
  Match match = OperandSearch(items).run(mnemonics);
  if (const std::string_view doubt = doubt_about(instruction, items); !doubt.empty()) {
    // What was measured in one form is no bound on the others.
    for (Reading& reading : match.readings) {
      reading.cast_doubt(fmt::format("ptxas takes {} in some forms only", doubt));
      reading.bounds.clear();
      reading.faults = false;
    }
  }
  if (match.misfit && items.size() != instruction.items.size()) match.misfit->item = 0;
  for (const Item& item : items) {
    if (item.kind != Kind::kSpecial) continue;
    const std::vector<std::string>& more = special(item)->witnesses;
    for (Reading& reading : match.readings)
      reading.witnesses.insert(reading.witnesses.end(), more.begin(), more.end());
  }
  return match;
}

}  // namespace gpuatlas::ptx
