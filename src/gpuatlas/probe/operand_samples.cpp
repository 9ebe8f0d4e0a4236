#include "gpuatlas/probe/operand_samples.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <deque>
#include <set>

#include "gpuatlas/base/hash.hpp"
#include "gpuatlas/ptx/operand_pattern.hpp"

namespace gpuatlas::probe {
namespace {

struct Candidate {
  Sample sample;
  std::vector<std::uint64_t> traits;
};

struct Use {
  const Candidate* candidate;
  std::size_t operand;
};

std::vector<std::uint64_t> traits_of(const Sample& sample) {
  const ptx::Rule& rule = *sample.spelling.rule;
  const std::string name = rule.opcode + rule.modifiers + rule.operands;
  std::vector<std::uint64_t> traits;
  for (std::size_t table = 0; table < rule.tables.size(); ++table)
    traits.push_back(stable_hash(fmt::format("{} {} {}", name, table, sample.spelling.choice[table])));
  std::string where;
  for (const atlas::Support::InRelease& release : sample.support.releases)
    where += fmt::format("{} ", release.accepted);
  // These say more of how ptxas treats it than a row does.
  constexpr std::size_t kWeight = 4;
  traits.insert(traits.end(), kWeight, stable_hash(name));
  traits.insert(traits.end(), kWeight, stable_hash(where));
  return traits;
}

/// The forms, and each of them again with its varied tables at arbitrary rows.
std::vector<ptx::Choice> forms_and_mixtures(const ptx::Rule& rule) {
  std::vector<ptx::Choice> choices = rule.forms();
  for (std::size_t i = 0, forms = choices.size(); i < forms; ++i) {
    ptx::Choice choice = choices[i];
    for (std::size_t table = 0; table < choice.size(); ++table) {
      const std::uint16_t before = choice[table];
      if (!rule.tables[table].varied || before != 0) continue;
      choice[table] = static_cast<std::uint16_t>(stable_hash(fmt::format("{} {}", i, table)) %
                                                 rule.tables[table].rows.size());
      if (!rule.allows(choice)) choice[table] = before;
    }
    if (choice != choices[i]) choices.push_back(std::move(choice));
  }
  return choices;
}

void find_uses(const ptx::Rule& rule, const atlas::Atlas& atlas, std::deque<Candidate>& candidates,
               std::map<std::string, std::vector<Use>>& uses) {
  std::vector<ptx::Choice> waiting = forms_and_mixtures(rule);
  std::set<ptx::Choice> seen(waiting.begin(), waiting.end());
  std::set<std::string> keys;
  for (std::size_t next = 0; next < waiting.size(); ++next) {
    const ptx::Spelling spelling{&rule, waiting[next]};
    const std::string pattern = rule.operand_pattern(spelling.choice);
    const std::vector<ptx::Slot> slots = ptx::parse_slots(pattern);
    const std::optional<atlas::Support> support = atlas.find_all(spelling.witnesses());
    if (slots.empty() || !support || support->ever_accepted() == 0) continue;
    Candidate& candidate = candidates.emplace_back(Candidate{{spelling, 0, *support}});
    candidate.traits = traits_of(candidate.sample);
    const std::size_t keys_before = keys.size();
    for (std::size_t operand = 0; operand <= slots.back().operand; ++operand) {
      const std::string key =
          ptx::operand_key(spelling.opcode(), rule.mnemonic(spelling.choice), slots, operand);
      keys.insert(key);
      uses[key].push_back({&candidate, operand});
    }
    // Rows of two varied tables may together make a key that no form has.
    for (std::size_t table = 0; keys.size() > keys_before && table < rule.tables.size(); ++table) {
      ptx::Choice choice = spelling.choice;
      for (choice[table] = 0; rule.tables[table].varied && choice[table] < rule.tables[table].rows.size();
           ++choice[table]) {
        if (rule.allows(choice) && seen.insert(choice).second) waiting.push_back(choice);
      }
    }
  }
}

std::vector<Sample> most_unlike(const std::vector<Use>& uses) {
  std::set<std::uint64_t> covered;
  const auto novelty = [&](const Use& use) {
    return std::count_if(use.candidate->traits.begin(), use.candidate->traits.end(),
                         [&](std::uint64_t trait) { return !covered.contains(trait); });
  };
  const auto best_by = [&](auto score) {
    return std::max_element(uses.begin(), uses.end(),
                            [&](const Use& a, const Use& b) { return score(a) < score(b); });
  };
  std::vector<Sample> samples;
  for (auto use = best_by([](const Use& one) { return one.candidate->sample.breadth(); });
       samples.size() < kMostSamples && novelty(*use) > 0; use = best_by(novelty)) {
    samples.push_back(use->candidate->sample);
    samples.back().operand = use->operand;
    covered.insert(use->candidate->traits.begin(), use->candidate->traits.end());
  }
  return samples;
}

}  // namespace

int Sample::breadth() const {
  int pairs = 0;
  for (const atlas::Support::InRelease& release : support.releases) pairs += std::popcount(release.accepted);
  return pairs;
}

std::map<std::string, std::vector<Sample>> choose_samples(const std::vector<ptx::Rule>& rules,
                                                          const atlas::Atlas& atlas) {
  std::deque<Candidate> candidates;
  std::map<std::string, std::vector<Use>> uses;
  for (const ptx::Rule& rule : rules) find_uses(rule, atlas, candidates, uses);
  std::map<std::string, std::vector<Sample>> samples;
  for (const auto& [key, list] : uses) samples.emplace(key, most_unlike(list));
  return samples;
}

Attempts attempts_on(const Sample& sample) {
  const ptx::Rule& rule = *sample.spelling.rule;
  const std::string mnemonic = rule.mnemonic(sample.spelling.choice);
  const std::string pattern = rule.operand_pattern(sample.spelling.choice);
  const std::vector<ptx::Slot> all = ptx::parse_slots(pattern);
  const std::span<const ptx::Slot> slots = ptx::operand_slots(all, sample.operand);
  Attempts attempts{slots.size()};
  for (std::size_t i = 0; i < slots.size(); ++i) {
    for (ptx::Trial& trial : ptx::trials(slots[i])) {
      std::string changed = pattern;
      changed.replace(static_cast<std::size_t>(slots[i].text.data() - pattern.data()), slots[i].text.size(),
                      trial.text);
      Statement statement = prepare(ptx::write_operands(changed, mnemonic + " "));
      statement.block.insert(1, trial.declarations);
      attempts.all.push_back({i, std::move(trial.variant), std::move(statement)});
    }
  }
  return attempts;
}

}  // namespace gpuatlas::probe
