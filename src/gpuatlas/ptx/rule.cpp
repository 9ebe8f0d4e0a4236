#include "gpuatlas/ptx/rule.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "gpuatlas/base/error.hpp"
#include "gpuatlas/base/text.hpp"
#include "gpuatlas/ptx/lexer.hpp"
#include "gpuatlas/ptx/operand_pattern.hpp"

namespace gpuatlas::ptx {
namespace {

constexpr std::string_view kOperators = "*/+-";
/// Enough for most forms, so that their text is allocated once.
constexpr std::size_t kUsualForm = 240;

std::string_view cell(const Rule& rule, std::string_view name, const Choice& choice) {
  const Column column = rule.column(name);
  return rule.tables[column.table].rows[choice[column.table]][column.index];
}

std::int64_t evaluate(const Rule& rule, const Reference& reference, const Choice& choice) {
  std::int64_t total = 0;
  for (const std::string_view word : reference.words()) {
    std::optional<std::int64_t> value = text::to_integer(word);
    if (!value) value = text::to_integer(rule.fill(cell(rule, word, choice), choice));
    const char op = word.data() == reference.expression.data() ? '+' : word.data()[-1];
    if (!value || (op == '/' && *value == 0)) {
      throw BadInput(fmt::format("cannot work out ${{{}}}", reference.expression));
    }
    total = op == '+'   ? total + *value
            : op == '-' ? total - *value
            : op == '*' ? total * *value
                        : total / *value;
  }
  return total;
}

void fill_into(std::string& result, const Rule& rule, std::string_view pattern, const Choice& choice) {
  static constexpr text::CharacterSet kArithmetic(kOperators);
  while (const Reference reference = find_reference(pattern)) {
    result += pattern.substr(0, reference.start);
    if (kArithmetic.find(reference.expression) == reference.expression.size()) {
      fill_into(result, rule, cell(rule, reference.expression, choice), choice);
    } else {
      result += std::to_string(evaluate(rule, reference, choice));
    }
    pattern.remove_prefix(reference.end);
  }
  result += pattern;
}

/// Steps the tables that `moves` picks like an odometer, last table fastest. False after the last step.
template <typename Predicate>
bool advance(const Rule& rule, Choice& choice, Predicate moves) {
  for (std::size_t i = choice.size(); i-- > 0;) {
    if (!moves(i)) continue;
    if (++choice[i] < rule.tables[i].rows.size()) return true;
    choice[i] = 0;
  }
  return false;
}

/// The first allowed choice with this row, and with the other varied tables at their first.
Choice first_with(const Rule& rule, std::size_t table, std::uint16_t row) {
  Choice choice(rule.tables.size());
  choice[table] = row;
  do {
    if (rule.allows(choice)) return choice;
  } while (advance(rule, choice, [&](std::size_t i) { return !rule.tables[i].varied; }));
  throw BadInput(
      fmt::format("no form has row {} of the varied table '{}'", row + 1, rule.tables[table].names[0]));
}

}  // namespace

Reference find_reference(std::string_view pattern, std::size_t from) {
  const std::size_t start = pattern.find('$', from);
  if (start == std::string_view::npos) return {};
  if (pattern.substr(start).starts_with("${")) {
    const std::size_t close = pattern.find('}', start);
    if (close == std::string_view::npos) throw BadInput("${ is not closed");
    return {start, close + 1, pattern.substr(start + 2, close - start - 2)};
  }
  std::size_t end = start + 1;
  while (end < pattern.size() && pattern[end] != '$' && continues_name(pattern[end])) ++end;
  return {start, end, pattern.substr(start + 1, end - start - 1)};
}

std::vector<std::string_view> Reference::words() const { return text::split(expression, kOperators); }

Column Rule::column(std::string_view name) const {
  for (std::size_t table = 0; table < tables.size(); ++table) {
    const std::vector<std::string>& names = tables[table].names;
    for (std::size_t index = 0; index < names.size(); ++index) {
      if (names[index].size() == name.size() && names[index][0] == name[0] && names[index] == name)
        return {table, index};
    }
  }
  throw BadInput(fmt::format("the rule uses no table named '{}'", name));
}

std::string Rule::fill(std::string_view pattern, const Choice& choice) const {
  std::string result;
  fill_into(result, *this, pattern, choice);
  return result;
}

std::string Rule::mnemonic(const Choice& choice) const {
  std::string result;
  result.reserve(kUsualForm);
  fill_into(result, *this, opcode, choice);
  fill_into(result, *this, modifiers, choice);
  result.erase(std::unique(result.begin(), result.end(), [](char a, char b) { return a == '.' && b == '.'; }),
               result.end());
  if (result.ends_with('.')) result.pop_back();
  return result;
}

std::string Rule::operand_pattern(const Choice& choice) const {
  std::string filled;
  filled.reserve(kUsualForm);
  fill_into(filled, *this, operands, choice);
  std::string result;
  result.reserve(filled.size() * 2);
  bool after_gap = false;
  for (const char c : filled) {
    const bool gap = c == ',' || c == ' ';
    if (after_gap && !gap && !result.empty() && c != ']' && c != '}' && c != ')') result += ", ";
    if (!gap) result += c;
    after_gap = gap;
  }
  return result;
}

std::string Rule::form(const Choice& choice) const {
  const std::string pattern = operand_pattern(choice);
  std::string text = mnemonic(choice);
  if (!pattern.empty()) text += ' ';
  return write_operands(pattern, std::move(text)) + ';';
}

bool Rule::allows(const Choice& choice) const {
  return std::none_of(exceptions.begin(), exceptions.end(), [&](const std::vector<Term>& terms) {
    return std::all_of(terms.begin(), terms.end(),
                       [&](const Term& term) { return term.rows[choice[term.table]]; });
  });
}

std::vector<Choice> Rule::forms() const {
  for (const std::vector<Term>& terms : exceptions) {
    for (const Term& term : terms) {
      const Table& table = tables[term.table];
      // Otherwise resetting the table could turn an allowed spelling into a removed one.
      if (table.varied && term.rows[0] && std::count(term.rows.begin(), term.rows.end(), false) != 0) {
        throw BadInput(
            fmt::format("an except line removes the first row of the varied table '{}'", table.names[0]));
      }
    }
  }
  std::vector<Choice> result;
  Choice choice(tables.size());
  do {
    if (allows(choice)) result.push_back(choice);
  } while (advance(*this, choice, [&](std::size_t i) { return !tables[i].varied; }));
  for (std::size_t table = 0; table < tables.size(); ++table) {
    for (std::size_t row = 1; tables[table].varied && row < tables[table].rows.size(); ++row) {
      result.push_back(first_with(*this, table, static_cast<std::uint16_t>(row)));
    }
  }
  return result;
}

std::vector<Choice> Rule::witnesses(const Choice& spelling) const {
  std::vector<Choice> result = {spelling};
  for (std::size_t table = 0; table < tables.size(); ++table) {
    if (!tables[table].varied || spelling[table] == 0) continue;
    result[0][table] = 0;
    result.push_back(first_with(*this, table, spelling[table]));
  }
  return result;
}

}  // namespace gpuatlas::ptx
