#include "gpuatlas/ptx/mistake.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "gpuatlas/base/text.hpp"

namespace gpuatlas::ptx {
namespace {

constexpr std::size_t kNearestShown = 3;
constexpr std::size_t kCandidatesTried = 40;
constexpr std::size_t kChoicesShown = 8;

void add_once(std::vector<std::string>& list, std::string entry) {
  if (std::find(list.begin(), list.end(), entry) == list.end()) list.push_back(std::move(entry));
}

/// "a, b or c".
std::string one_of(std::vector<std::string> choices) {
  if (choices.size() > kChoicesShown) {
    choices.resize(kChoicesShown);
    choices.back() = "another";
  }
  if (choices.size() < 2) return choices.empty() ? "" : choices[0];
  return fmt::format("{} or {}", fmt::join(choices.begin(), choices.end() - 1, ", "), choices.back());
}

std::string with_dots(const std::vector<std::string>& modifiers) {
  return text::printable(fmt::format(".{}", fmt::join(modifiers, " and .")), 80);
}

std::string_view modifier_noun(std::string_view modifier) {
  if (modifier.starts_with('r') &&
      text::contains(" rn rz rm rp rni rzi rmi rpi rna rs ", fmt::format(" {} ", modifier))) {
    return "a rounding mode: ";
  }
  const ModifierClass kind = modifier_class(modifier);
  return kind == ModifierClass::kType ? "a type: " : kind == ModifierClass::kSpace ? "a state space: " : "";
}

struct Candidate {
  MnemonicMatch match;
  std::size_t cost = 0;
  bool operands_fit = false;
};

/// A slip of the keys is likelier than a missing modifier, and that than a wrong or a spare one.
std::size_t cost_of(const MnemonicMatch& match) {
  if (match.extra.empty()) return match.misplaced ? 3 : 2;
  if (match.missing.empty()) return 3;
  const std::size_t distance = text::edit_distance(match.missing.back(), match.extra.back());
  if (modifier_class(match.extra.back()) == ModifierClass::kOther &&
      distance * 4 <= match.extra.back().size())
    return distance / 2;
  return 3 + std::min<std::size_t>(distance, 3);
}

class Diagnosis {
 public:
  Diagnosis(Matcher& matcher, const Instruction& instruction, Undeclared undeclared)
      : matcher_(matcher),
        instruction_(instruction),
        undeclared_(undeclared),
        shown_(text::printable(instruction.mnemonic, 120)) {}

  Mistake of_name(const std::string& name) {
    const std::string shown = text::printable(name, 80);
    if (!name.starts_with('%')) return {fmt::format("'{}' is not declared", shown)};
    Mistake mistake{fmt::format("'{}' is not declared, and is no special register", shown)};
    for (const std::string& known : text::nearest(name, matcher_.special_registers())) {
      std::string fixed = fmt::format("{} {};", instruction_.mnemonic, text::trim(instruction_.operands));
      if (text::contains(fixed, name))
        mistake.nearest.push_back(fixed.replace(fixed.rfind(name), name.size(), known));
    }
    if (mistake.nearest.empty() && instruction_.mnemonic.starts_with("mov"))
      mistake.nearest = {"mov.u32 %r1, %tid.x;"};
    return mistake;
  }

  Mistake of_operands(const Misfit& misfit) {
    std::set<std::size_t> counts;
    for (const Spelling& open : matcher_.spellings(instruction_.mnemonic)) {
      for (const Spelling& spelling : open.completions(true)) counts.insert(operand_count(spelling));
    }
    Mistake mistake{operand_problem(misfit, counts)};
    for (const Spelling& spelling : misfit.spellings) {
      if (mistake.nearest.size() < kNearestShown - 1) add_form(spelling, mistake.nearest);
    }
    for (const Candidate& candidate : candidates(text::split(instruction_.mnemonic, "."), 1)) {
      if (candidate.operands_fit) add_candidate(candidate, mistake.nearest);
    }
    return mistake;
  }

  Mistake of_mnemonic() {
    std::vector<std::string_view> words = text::split(instruction_.mnemonic, ".");
    const std::string typed = text::lower(words[0]);
    Mistake mistake;
    std::vector<std::string> opcodes = {typed};
    if (matcher_.rules(typed).empty()) {
      mistake.problem = fmt::format("PTX has no instruction '{}'", text::printable(words[0], 80));
      opcodes = near_opcodes(typed);
    }
    std::vector<Candidate> best;
    for (std::size_t mistakes = 0; mistakes <= 2 && best.empty(); ++mistakes) {
      for (const std::string& opcode : opcodes) {
        words[0] = opcode;
        for (Candidate& candidate : candidates(words, mistakes)) best.push_back(std::move(candidate));
      }
    }
    for (const Candidate& candidate : best) {
      if (candidate.cost <= best[0].cost + 3) add_candidate(candidate, mistake.nearest);
    }
    mistake.far = best.empty();
    for (const std::string& opcode : mistake.far ? opcodes : std::vector<std::string>{})
      add_any_forms(opcode, words, mistake.nearest);
    if (mistake.problem.empty()) mistake.problem = mnemonic_problem(best, typed);
    return mistake;
  }

 private:
  static std::size_t operand_count(const Spelling& spelling) {
    return pieces_of(spelling.rule->operand_pattern(spelling.choice), ',').size();
  }

  std::vector<std::string> near_opcodes(const std::string& typed) const {
    const std::vector<std::string> all = matcher_.first_words();
    std::vector<std::string> near = text::nearest(typed, all, kNearestShown + 2);
    for (const std::string& word : all) {
      if (word.size() >= 3 && (typed.starts_with(word) || typed.substr(1) == word)) add_once(near, word);
    }
    return near;
  }

  std::vector<Candidate> candidates(std::span<const std::string_view> words, std::size_t mistakes) {
    std::vector<Candidate> found;
    for (MnemonicMatch& match :
         match_mnemonic(matcher_.rules(words[0]), words, {.mistakes = mistakes, .ignore_case = true})) {
      const std::size_t cost = cost_of(match);
      found.push_back({std::move(match), cost});
    }
    const auto cheaper = [](const Candidate& a, const Candidate& b) { return a.cost < b.cost; };
    std::stable_sort(found.begin(), found.end(), cheaper);
    found.resize(std::min(found.size(), kCandidatesTried));
    for (Candidate& candidate : found) {
      const Match match = matcher_.match(std::span(&candidate.match.spelling, 1), instruction_, undeclared_);
      candidate.operands_fit =
          std::any_of(match.readings.begin(), match.readings.end(), [](const Reading& reading) {
            return !reading.faults && reading.bounds.empty() && reading.doubt.empty();
          });
      candidate.cost += candidate.operands_fit ? 0 : 10;
    }
    std::stable_sort(found.begin(), found.end(), cheaper);
    return found;
  }

  /// The completion with the nearest number of operands.
  void add_form(const Spelling& open, std::vector<std::string>& nearest) const {
    const std::vector<Spelling> all = open.completions(false);
    const auto distance = [&](const Spelling& spelling) {
      const std::size_t count = operand_count(spelling);
      return std::max(count, instruction_.operand_count()) - std::min(count, instruction_.operand_count());
    };
    const auto best = std::min_element(all.begin(), all.end(), [&](const Spelling& a, const Spelling& b) {
      return distance(a) < distance(b);
    });
    if (best != all.end() && nearest.size() < kNearestShown) add_once(nearest, best->form());
  }

  void add_candidate(const Candidate& candidate, std::vector<std::string>& nearest) const {
    if (nearest.size() == kNearestShown) return;
    const std::vector<Spelling> all = candidate.match.spelling.completions(false);
    if (!candidate.operands_fit || all.empty()) return add_form(candidate.match.spelling, nearest);
    const std::string operands =
        fmt::to_string(fmt::join(text::split(instruction_.operands, " \t\r\n"), " "));
    add_once(nearest, fmt::format("{}{}{};", all[0].rule->mnemonic(all[0].choice),
                                  operands.empty() ? "" : " ", operands));
  }

  /// Forms that have as many of the words as any has, giving the earlier ones first claim.
  void add_any_forms(std::string_view opcode, std::span<const std::string_view> words,
                     std::vector<std::string>& nearest) {
    std::vector<std::string_view> kept;
    std::vector<MnemonicMatch> best;
    for (std::size_t i = 0; i < std::min(words.size(), kMostModifiers); ++i) {
      kept.push_back(i == 0 ? opcode : words[i]);
      std::vector<MnemonicMatch> found =
          match_mnemonic(matcher_.rules(opcode), kept, {.mode = MnemonicSearch::kSome});
      found.empty() ? kept.pop_back() : best.swap(found);
    }
    for (std::size_t i = 0; i < std::min(best.size(), kNearestShown); ++i)
      add_form(best[i].spelling, nearest);
  }

  std::string mnemonic_problem(const std::vector<Candidate>& best, std::string_view opcode) const {
    if (best.empty()) return fmt::format("no form of {} has these modifiers, or nearly these", opcode);
    const MnemonicMatch& first = best[0].match;
    std::vector<std::string> choices;
    for (const Candidate& other : best) {
      if (other.match.extra == first.extra && other.match.missing.size() == first.missing.size() &&
          !first.missing.empty() && other.cost <= best[0].cost + (best[0].cost < 2 ? 0 : 2)) {
        add_once(choices, with_dots(other.match.missing));
      }
    }
    if (first.extra.empty() && !first.missing.empty()) {
      return fmt::format("{} needs {}{}", shown_,
                         first.missing.size() == 1 ? modifier_noun(first.missing[0]) : "", one_of(choices));
    }
    if (!first.missing.empty()) {
      return fmt::format("{} does not take {} here; it takes {}", opcode, with_dots(first.extra),
                         one_of(choices));
    }
    if (first.extra.empty()) {
      if (first.misplaced)
        return fmt::format("ptxas does not take the modifiers of {} in that order", shown_);
      const bool dots = instruction_.mnemonic.ends_with('.') || text::contains(instruction_.mnemonic, "..");
      return dots ? fmt::format("{} has a dot with no modifier", shown_) : "letter case matters in PTX";
    }
    const std::vector<std::string_view> words = text::split(instruction_.mnemonic, ".");
    if (std::count(words.begin(), words.end(), first.extra[0]) > 1)
      return fmt::format("{} has .{} once too often", shown_, first.extra[0]);
    return fmt::format("{} does not take {} here", opcode, with_dots(first.extra));
  }

  std::string operand_problem(const Misfit& misfit, const std::set<std::size_t>& counts) const {
    const std::vector<Item>& items = instruction_.items;
    if (!counts.contains(instruction_.operand_count()) && misfit.by_shape) {
      std::vector<std::string> numbers;
      numbers.reserve(counts.size());
      for (const std::size_t count : counts) numbers.push_back(std::to_string(count));
      return fmt::format("{} takes {} operand{}, not {}", shown_, one_of(numbers),
                         counts == std::set<std::size_t>{1} ? "" : "s", instruction_.operand_count());
    }
    if (misfit.item >= items.size())
      return fmt::format("{} needs another operand: {}", shown_, one_of(misfit.wanted));
    const Item& item = items[misfit.item];
    const std::string where = fmt::format("operand {} of {}", item.operand + 1, shown_);
    if (misfit.wanted.empty())
      return fmt::format("{} has {} too many", where, item.kind == Kind::kPunctuation ? "a part" : "a value");
    return fmt::format("{} must be {}, not {}", where, one_of(misfit.wanted), what_it_is(misfit.item));
  }

  std::string what_it_is(std::size_t at) const {
    const std::vector<Item>& items = instruction_.items;
    const Item& item = items[at];
    if (item.is('{')) return fmt::format("this vector of {}", vector_length(items, at));
    if (item.kind == Kind::kPunctuation) return item.is('[') ? "an address" : fmt::format("'{}'", item.sign);
    const std::string name = text::printable(text::trim(item.text), 60) + std::string(item.suffix) +
                             (item.offset ? " with an offset" : "");
    const std::string_view sign = item.sign == 0 ? "" : item.sign == '!' ? "!" : "-";
    if (item.kind == Kind::kInteger || item.kind == Kind::kUndeclared) return std::string(sign) + name;
    const std::string_view type = facts(item.type).name;
    const std::string kind = item.kind != Kind::kRegister ? std::string(describe(item.kind))
                             : type[0] == 'u' ? fmt::format("a {}-bit integer register", type.substr(1))
                                              : fmt::format("a .{} register", type);
    return name.empty() ? kind : fmt::format("{}{} ({})", sign, name, kind);
  }

  Matcher& matcher_;
  const Instruction& instruction_;
  Undeclared undeclared_;
  std::string shown_;
};

}  // namespace

Mistake diagnose(Matcher& matcher, const Instruction& instruction, const Match& match,
                 Undeclared undeclared) {
  Diagnosis diagnosis(matcher, instruction, undeclared);
  if (!match.unknown_name.empty()) return diagnosis.of_name(match.unknown_name);
  return match.misfit ? diagnosis.of_operands(*match.misfit) : diagnosis.of_mnemonic();
}

}  // namespace gpuatlas::ptx
