#include "gpuatlas/execute/identify.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <numeric>

#include "gpuatlas/base/text.hpp"

namespace gpuatlas::execute {
namespace {

constexpr std::size_t kMostSources = 4;
using Order = std::array<std::size_t, kMostSources>;

bool explains(const Plan& known, const LaneReference& reference, const Order& order, const Plan& plan,
              std::span<const Word> records) {
  for (std::size_t at = 0; at < records.size(); at += plan.record_words) {
    std::array<Word, kMostSources> in{};
    for (std::size_t i = 0; i < known.sources.size(); ++i) {
      if (known.sources[i].bits > plan.sources[order[i]].bits) return false;
      in[i] = records[at + plan.sources[order[i]].word] & low_mask(known.sources[i].bits);
    }
    const Word got = records[at + plan.results_at];
    Word expected = got;
    reference(in.data(), &expected);
    if ((expected & low_mask(known.results[0].bits)) != got) return false;
  }
  return true;
}

std::string with_letters(const Plan& known, const Order& order) {
  std::string code = known.subject.code.substr(0, known.subject.code.rfind(';'));
  const auto rename = [&](const Slot& slot, char letter) {
    code.replace(code.find(slot.name), slot.name.size(), 1, letter);
  };
  rename(known.results[0], 'd');
  for (std::size_t i = 0; i < known.sources.size(); ++i) rename(known.sources[i], "abce"[order[i]]);
  return code;
}

/// The catalog tries each comparison of `set` on one type only, so the other floats get them here.
std::vector<ptx::Form> known_forms() {
  std::vector<ptx::Form> forms = ptx::catalog_forms(
      {"integer", "logic", "float", "half", "compare", "convert", "minifloat", "move", "video"});
  for (const ptx::Form& equal : ptx::select(forms, {"set.eq.*"})) {
    const std::string_view mnemonic = ptx::mnemonic_of(equal.text);
    if (!parse_type(mnemonic.substr(mnemonic.rfind('.') + 1))->format) continue;
    for (const std::string_view test : text::split(kTests, " ")) {
      if (is_one_of(test, "eq lo ls hi hs")) continue;
      forms.push_back(equal);
      forms.back().text.replace(std::string_view("set.").size(), 2, test);
    }
  }
  return forms;
}

}  // namespace

Identifier::Identifier() {
  const auto odd = [](const Slot& slot) { return slot.fixed || slot.type == "pred" || slot.bits > 64; };
  for (ptx::Form& form : known_forms()) {
    Plan plan = plan_of(form);
    LaneReference reference = lane_reference(plan);
    if (!reference || plan.results.size() != 1 || odd(plan.results[0]) ||
        std::any_of(plan.sources.begin(), plan.sources.end(), odd))
      continue;
    candidates_.push_back({std::move(form), std::move(plan), std::move(reference)});
  }
  std::vector<Candidate> steps;
  for (const Candidate& one : candidates_) {
    const Plan& plan = one.plan;
    if (plan.is("add min max and or xor") && plan.modifiers.empty() && plan.sources.size() == 2 &&
        plan.types.size() == 1 && plan.results[0].bits == 32)
      steps.push_back(one);
  }
  for (const Candidate& first : steps) {
    for (const Candidate& second : steps) {
      if (first.plan.types == second.plan.types) candidates_.push_back(composed(first, second));
    }
  }
}

Identifier::Candidate Identifier::composed(const Candidate& first, const Candidate& second) {
  const std::string& type = first.plan.types[0];
  Candidate both = {{.pattern = fmt::format("={0}, {0}, {0}, {0}", type)}, first.plan};
  const std::vector<ptx::PatternRegister> registers = ptx::pattern_registers(both.form.pattern);
  both.plan.sources.push_back({registers[3].name, type, 32});
  both.plan.subject.code =
      fmt::format("{0}.{2} t, {4}, {5}; {1}.{2} {3}, t, {6};", first.plan.opcode, second.plan.opcode, type,
                  registers[0].name, registers[1].name, registers[2].name, registers[3].name);
  both.form.text = "{ .reg .b32 t; " + both.plan.subject.code + " }";
  both.reference = [one = first.reference, two = second.reference](const Word* in, Word* out) {
    std::array<Word, 2> next = {0, in[2]};
    one(in, next.data());
    next[0] &= low_mask(32);
    two(next.data(), out);
  };
  return both;
}

std::vector<KnownOperation> Identifier::identify(const Plan& plan, std::span<const Word> records) const {
  std::vector<KnownOperation> found;
  bool varies = false;
  for (std::size_t at = plan.results_at; at < records.size(); at += plan.record_words)
    varies |= records[at] != records[plan.results_at];
  if (!varies) return found;
  const std::size_t count = std::min(plan.sources.size(), kMostSources);
  for (const Candidate& known : candidates_) {
    if (known.plan.sources.size() > count || known.plan.results[0].bits != plan.results[0].bits) continue;
    Order order{};
    std::iota(order.begin(), order.end(), 0);
    do {
      if (!explains(known.plan, known.reference, order, plan, records)) continue;
      found.push_back({known.form, with_letters(known.plan, order)});
      break;
    } while (std::next_permutation(order.begin(), order.begin() + static_cast<std::ptrdiff_t>(count)));
  }
  std::stable_sort(found.begin(), found.end(),
                   [](auto& a, auto& b) { return a.text.size() < b.text.size(); });
  return found;
}

}  // namespace gpuatlas::execute
