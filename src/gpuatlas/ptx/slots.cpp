#include "gpuatlas/ptx/slots.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "gpuatlas/base/text.hpp"
#include "gpuatlas/ptx/context.hpp"
#include "gpuatlas/ptx/module.hpp"
#include "gpuatlas/ptx/operand_pattern.hpp"

namespace gpuatlas::ptx {
namespace {

struct Run {
  std::int64_t first = 0;
  std::int64_t last = 0;
  std::int64_t step = 1;
};

std::vector<Run> runs_of(std::string_view set) {
  std::vector<Run> runs;
  for (const std::string_view part : text::split(set, ";")) {
    const std::vector<std::string_view> bounds = text::split(part, "./");
    const auto bound = [&](std::size_t i) {
      Lexer in(bounds[i]);
      return read_integer(in);
    };
    runs.push_back({bound(0), bound(bounds.size() > 1 ? 1 : 0),
                    bounds.size() > 2 ? std::max<std::int64_t>(bound(2), 1) : 1});
  }
  return runs;
}

bool run_holds(const Run& run, std::int64_t value) {
  return value >= run.first && value <= run.last && (value - run.first) % run.step == 0;
}

std::string describe_set(std::string_view set) {
  std::vector<Run> runs = runs_of(set);
  // The first value is the form's, and may stand in a run as well.
  if (std::any_of(runs.begin() + 1, runs.end(),
                  [&](const Run& run) { return run_holds(run, runs[0].first); })) {
    runs.erase(runs.begin());
  }
  std::sort(runs.begin(), runs.end(), [](const Run& a, const Run& b) { return a.first < b.first; });
  std::string result;
  for (const Run& run : runs) {
    result += result.empty() ? "" : &run == &runs.back() ? " or " : ", ";
    const bool endless = run.last > std::numeric_limits<std::int32_t>::max();
    result += run.step > 1 && endless ? fmt::format("a multiple of {} from {}", run.step, run.first)
              : run.step > 1 ? fmt::format("a multiple of {} from {} to {}", run.step, run.first, run.last)
              : run.first < run.last ? fmt::format("{} to {}", run.first, run.last)
                                     : std::to_string(run.first);
  }
  return result;
}

std::string_view take_until(std::string_view& rest, std::string_view stops, std::size_t from = 0) {
  const std::string_view word = rest.substr(0, rest.find_first_of(stops, from));
  rest.remove_prefix(word.size());
  return word;
}

Slot take_value(std::string_view& rest) {
  constexpr std::string_view kStops = " ,{}[]()|*+";
  Slot slot;
  if (rest.size() > 1 && (rest[0] == '!' || rest[0] == '-') && !is_digit(rest[1])) slot.sign = rest[0];
  rest.remove_prefix(slot.sign != 0 ? 1 : 0);
  slot.written = rest.starts_with('=') || rest.starts_with('+');
  rest.remove_prefix(slot.written ? 1 : 0);
  const std::string_view word = take_until(rest, kStops, 1);
  slot.word = word.substr(0, word.find('.'));
  slot.suffix = word.substr(slot.word.size());
  if (const RegisterClass* const registers = register_class(slot.word)) {
    slot.kind = Kind::kRegister;
    slot.type = *type_named(registers->type);
    if (rest.starts_with('*')) {
      slot.count =
          static_cast<std::size_t>(text::to_integer(take_until(rest, kStops, 1).substr(1)).value_or(1));
    }
  } else if (word == "imm") {
    slot.kind = Kind::kInteger;
    slot.word = rest.starts_with('(') ? take_until(rest, ")").substr(1) : "";
    rest.remove_prefix(rest.starts_with(')') ? 1 : 0);
  } else if (word.starts_with('-') || (!word.empty() && is_digit(word[0]))) {
    slot.kind = word.starts_with("0f")                           ? Kind::kSingle
                : slot.suffix.empty() && !word.starts_with("0d") ? Kind::kInteger
                                                                 : Kind::kDouble;
    slot.suffix = {};
  } else {
    slot.kind = word == "_" ? Kind::kSink : word.starts_with('%') ? Kind::kSpecial : context_kind(slot.word);
  }
  return slot;
}

/// Makes one slot of a vector that has just closed, if its elements are alike.
void join_vector(std::vector<Slot>& slots) {
  const auto open =
      std::find_if(slots.rbegin(), slots.rend(), [](const Slot& slot) { return slot.is('{'); }).base() - 1;
  Slot vector = open[1];
  vector.count = 0;
  for (auto element = open + 1; element + 1 != slots.end(); ++element) {
    if (element->kind != Kind::kRegister || element->word != vector.word) return;
    vector.count += element->count;
  }
  vector.place = Place::kVector;
  vector.text = {open->text.data(), slots.back().text.data() + 1};
  slots.erase(open, slots.end());
  slots.push_back(vector);
}

Place place_of(const std::vector<Slot>& slots, std::size_t i, bool in_braces, bool in_brackets) {
  if (in_braces) return Place::kElement;
  const bool last = i + 1 == slots.size();
  if (in_brackets)
    return slots[i - 1].is('[') && !last && slots[i + 1].is(']') ? Place::kAddress : Place::kName;
  const bool paired = (i > 0 && slots[i - 1].is('|')) || (!last && slots[i + 1].is('|'));
  return paired || slots[i].sign != 0 || !slots[i].suffix.empty() ? Place::kName : Place::kValue;
}

}  // namespace

std::vector<Slot> parse_slots(std::string_view pattern) {
  std::vector<Slot> slots;
  std::size_t operand = 0;
  int depth = 0;
  for (std::string_view rest = pattern; !rest.empty();) {
    const char c = rest[0];
    if (c == ' ' || c == ',') {
      if (c == ',' && depth == 0 && !slots.empty()) operand = slots.back().operand + 1;
      rest.remove_prefix(1);
      continue;
    }
    const char* const start = rest.data();
    Slot slot;
    if (c == '(') {
      slot.kind = Kind::kList;
      take_until(rest, ")");
      rest.remove_prefix(rest.empty() ? 0 : 1);
    } else if (text::contains("{}[]|", rest.substr(0, 1))) {
      slot.sign = c;
      depth += c == '{' || c == '[' ? 1 : c == '|' ? 0 : -1;
      rest.remove_prefix(1);
      if (c == ']' && rest.starts_with('.')) slot.suffix = take_until(rest, " ,");
    } else {
      slot = take_value(rest);
    }
    slot.operand = operand;
    slot.text = {start, rest.data()};
    slots.push_back(slot);
    if (slot.is('}')) join_vector(slots);
  }
  bool in_braces = false;
  bool in_brackets = false;
  for (std::size_t i = 0; i < slots.size(); ++i) {
    in_braces = slots[i].is('{') || (in_braces && !slots[i].is('}'));
    in_brackets = slots[i].is('[') || (in_brackets && !slots[i].is(']'));
    if (slots[i].kind != Kind::kPunctuation && slots[i].place != Place::kVector) {
      slots[i].place = place_of(slots, i, in_braces, in_brackets);
    }
  }
  return slots;
}

bool set_holds(std::string_view set, std::int64_t value) {
  const std::vector<Run> runs = runs_of(set);
  return runs.empty() ||
         std::any_of(runs.begin(), runs.end(), [&](const Run& run) { return run_holds(run, value); });
}

std::string describe(const Slot& slot) {
  switch (slot.kind) {
    case Kind::kPunctuation:
      return slot.is('[')   ? "an address in brackets"
             : slot.is('{') ? "a vector"
                            : fmt::format("'{}'", slot.text);
    case Kind::kInteger: return slot.word.empty() ? "an integer constant" : describe_set(slot.word);
    case Kind::kRegister: break;
    default: return std::string(describe(slot.kind));
  }
  if (slot.type == Type::kPred) return "a predicate";
  if (slot.place == Place::kVector) {
    return fmt::format("a vector of {}",
                       text::count(slot.count, fmt::format(".{} register", facts(slot.type).name)));
  }
  return fmt::format("a .{} register", facts(slot.type).name);
}

Kind context_kind(std::string_view name) {
  for (const Need& need : all_needs()) {
    if (need.word != name || !text::contains(need.text, name)) continue;
    return need.place == Need::kParameter ? Kind::kKernelParameter : declared_kind(need.text);
  }
  return Kind::kUndeclared;
}

ModifierClass modifier_class(std::string_view modifier) {
  const auto digits_at = [&](std::size_t at) { return at < modifier.size() && is_digit(modifier[at]); };
  const auto begins = [&](std::string_view start) { return modifier.starts_with(start); };
  if (modifier == "row" || modifier == "col") return ModifierClass::kLayout;
  if (modifier == "global" || modifier == "local" || modifier == "const" || begins("shared") ||
      begins("param")) {
    return ModifierClass::kSpace;
  }
  if (begins("L2::evict")) return ModifierClass::kPriority;
  if (modifier == "xor" || modifier == "and" || modifier == "popc") return ModifierClass::kBitOperation;
  const bool plain = digits_at(1) && text::contains("bsufe", modifier.substr(0, 1)) &&
                     !modifier.ends_with('e') && modifier != "b1024";
  const bool longer = digits_at(2) && (begins("bf") || begins("tf") || begins("ue"));
  return plain || longer || modifier == "pred" ? ModifierClass::kType : ModifierClass::kOther;
}

}  // namespace gpuatlas::ptx
