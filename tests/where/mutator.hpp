#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <random>

#include "gpuatlas/base/text.hpp"
#include "gpuatlas/ptx/catalog.hpp"
#include "gpuatlas/ptx/operand_pattern.hpp"
#include "gpuatlas/ptx/spelling.hpp"
#include "where/agreement.hpp"

namespace gpuatlas::test {

/// Makes spellings of the catalog with one random change, and now and then with none.
class Mutator {
 public:
  explicit Mutator(std::uint32_t seed) : random_(seed), rules_(ptx::catalog_rules()) {}

  Sample next() {
    const ptx::Rule& rule = pick(rules_);
    const ptx::Choice choice = any_spelling(rule);
    words_ = words_of(rule, choice);
    const std::string written = ptx::write_operands(rule.operand_pattern(choice));
    operands_.clear();
    for (const std::string_view operand : ptx::pieces_of(written, ','))
      operands_.emplace_back(text::trim(operand));
    declarations_.clear();
    // Only the function that is called can say what a call's operands must be.
    const std::size_t kind = below(words_[0] == "call" ? 4 : 10);
    if (kind < 4 || operands_.empty()) change_modifiers(kind % 4, rule);
    if (kind >= 4 && kind < 9 && !operands_.empty()) change_operands();
    return {declarations_, fmt::format("{}{} {};", below(20) == 0 ? "@!%p9 " : "", fmt::join(words_, "."),
                                       fmt::join(operands_, ", "))};
  }

 private:
  std::size_t below(std::size_t count) { return random_() % count; }
  template <typename List>
  const typename List::value_type& pick(const List& list) {
    return list[below(list.size())];
  }

  ptx::Choice any_spelling(const ptx::Rule& rule) {
    ptx::Choice choice(rule.tables.size());
    do {
      // A third of the time a table stays at its first row, which is often "nothing".
      for (std::size_t i = 0; i < choice.size(); ++i) {
        choice[i] = static_cast<std::uint16_t>(below(3) == 0 ? 0 : below(rule.tables[i].rows.size()));
      }
    } while (!rule.allows(choice));
    return choice;
  }

  static std::vector<std::string> words_of(const ptx::Rule& rule, const ptx::Choice& choice) {
    const std::string mnemonic = rule.mnemonic(choice);
    const std::vector<std::string_view> words = text::split(mnemonic, ".");
    return {words.begin(), words.end()};
  }

  /// Mostly one of the same family, which is far likelier to be taken.
  std::string some_modifier(const ptx::Rule& near) {
    const bool anywhere = below(4) == 0;
    for (int tries = 0;; ++tries) {
      const ptx::Rule& rule = pick(rules_);
      if (!anywhere && rule.family != near.family && tries < 2000) continue;
      const std::vector<std::string> words = words_of(rule, any_spelling(rule));
      if (words.size() > 1) return words[1 + below(words.size() - 1)];
    }
  }

  void change_modifiers(std::size_t how, const ptx::Rule& rule) {
    const auto any = [&](std::size_t more) {
      return words_.begin() + 1 + static_cast<std::ptrdiff_t>(below(words_.size() - 1 + more));
    };
    if (how == 0 || words_.size() == 1) {
      const std::string added = some_modifier(rule);
      words_.insert(any(1), added);
    } else if (how == 1) {
      words_.erase(any(0));
    } else if (how == 2) {
      const auto first = any(0);
      std::iter_swap(first, any(0));
    } else {
      const std::string other = some_modifier(rule);
      *any(0) = other;
    }
  }

  std::string some_value() {
    static const std::vector<std::string> kValues = {"%p8",
                                                     "%b8",
                                                     "%rs200",
                                                     "%r200",
                                                     "%rd200",
                                                     "%f200",
                                                     "%fd200",
                                                     "%q8",
                                                     "0",
                                                     "1",
                                                     "2",
                                                     "7",
                                                     "16",
                                                     "32",
                                                     "0xffffffff",
                                                     "-1",
                                                     "1024",
                                                     "0f40000000",
                                                     "1.5",
                                                     "_",
                                                     "!%p8",
                                                     "-%r200",
                                                     "%r200+4",
                                                     "{%r200}",
                                                     "[%rd200]",
                                                     "[%r200+16]",
                                                     "%tid.y",
                                                     "%smid",
                                                     "%globaltimer",
                                                     "%clusterid.x",
                                                     "some_global",
                                                     "some_shared",
                                                     "some_local+32",
                                                     "some_const",
                                                     "some_param"};
    static const std::vector<std::string> kTypes = {"u8", "s16", "f16", "u32", "s32", "f16x2", "u64", "s64"};
    if (below(5) != 0) return pick(kValues);
    declarations_ = fmt::format(".reg .{} typed; ", pick(kTypes));
    return "typed";
  }

  void change_operands() {
    const auto operand = operands_.begin() + static_cast<std::ptrdiff_t>(below(operands_.size()));
    const std::size_t how = below(15);
    if (how == 0) {
      operands_.erase(operand);
    } else if (how == 1) {
      operands_.insert(operand + 1, some_value());
    } else if (how == 2) {
      *operand = some_value();
    } else if (how == 3) {
      std::swap(*operand, operands_[below(operands_.size())]);
    } else if (how == 4 && text::contains(*operand, "}")) {
      operand->insert(operand->find('}'), ", " + std::string(pick(text::split(*operand, " ,{}[]()|"))));
    } else if (const std::size_t comma = operand->rfind(','); how == 5 && comma != std::string::npos) {
      operand->erase(comma, operand->find_first_of("}]", comma) - comma);
    } else {
      const std::vector<std::string_view> values = text::split(*operand, " ,{}[]()|");
      const std::string_view value = pick(values);
      operand->replace(static_cast<std::size_t>(value.data() - operand->data()), value.size(), some_value());
    }
  }

  std::mt19937 random_;
  std::vector<ptx::Rule> rules_;
  std::vector<std::string> words_;
  std::vector<std::string> operands_;
  std::string declarations_;
};

}  // namespace gpuatlas::test
