#include "gpuatlas/probe/syntax_errors.hpp"

#include <algorithm>
#include <cctype>

#include "gpuatlas/base/text.hpp"

namespace gpuatlas::probe {
namespace {

/// Keeps the cost of `find` bounded.
constexpr std::size_t kMostCausesPerOpcode = 256;

struct Parts {
  std::string_view opcode;
  std::string_view mnemonic;
  std::string_view operands;
};

/// All empty unless the statement is one plain instruction with no predicate.
Parts parts_of(const Statement& statement) {
  const std::string_view code = statement.code;
  const std::size_t end =
      code.find_first_not_of("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.:");
  if (statement.company != Statement::kAny || end == 0 || (code[end] != ' ' && code[end] != ';')) return {};
  return {code.substr(0, std::min(code.find('.'), end)), code.substr(0, end), code.substr(end)};
}

/// Every release knows `.1d` to `.5d`.
bool may_read_as_number(std::string_view word) {
  return std::isdigit(static_cast<unsigned char>(word[0])) != 0 && !(word.size() == 2 && word[1] == 'd');
}

}  // namespace

void SyntaxErrors::learn(const Statement& statement, const std::string& message) {
  by_code_.emplace(statement.code, message);
  const Parts parts = parts_of(statement);
  const std::vector<std::string_view> quoted = text::split(message, "'");  // Parsing error near 'TOKEN': ...
  if (parts.opcode.empty() || quoted.size() != 3) return;
  const std::string_view token = quoted[1];
  for (const ptx::Need* need : statement.needs) {
    if (token.starts_with('.') && need->text.starts_with(token) && !text::contains(statement.code, token))
      by_need_.emplace(need, message);
  }
  const std::vector<std::string_view> words = text::split(parts.mnemonic, ".");

  Cause cause{.message = message};
  if (!text::contains(parts.operands, token)) {
    // The lexer knows `shared::cta` and `32x32b` as whole words, and falls apart on any others of their kind.
    std::copy_if(words.begin() + 1, words.end(), std::back_inserter(cause.words), [&](std::string_view word) {
      return (text::contains(word, ":") || may_read_as_number(word)) && text::contains(word, token);
    });
  } else if (!text::contains(parts.mnemonic, token) &&
             text::contains(parts.operands.substr(0, parts.operands.find(token)), ",") &&
             std::none_of(words.begin(), words.end(), may_read_as_number)) {
    cause.operands = parts.operands.substr(0, parts.operands.rfind(token) + token.size() + 1);
  }
  std::vector<Cause>& causes = by_opcode_[parts.opcode];
  if ((!cause.words.empty() || !cause.operands.empty()) && causes.size() < kMostCausesPerOpcode)
    causes.push_back(std::move(cause));
}

const std::string* SyntaxErrors::find(const Statement& statement) const {
  if (by_code_.empty()) return nullptr;
  if (const auto same = by_code_.find(statement.code); same != by_code_.end()) return &same->second;
  for (const ptx::Need* need : statement.needs) {
    if (const auto same = by_need_.find(need); same != by_need_.end()) return &same->second;
  }
  const std::string_view code = statement.code;
  const auto causes = by_opcode_.find(code.substr(0, code.find_first_of(". ;")));
  if (causes == by_opcode_.end()) return nullptr;
  const Parts parts = parts_of(statement);
  if (parts.opcode.empty()) return nullptr;
  const std::vector<std::string_view> words = text::split(parts.mnemonic, ".");
  const auto has = [&](std::string_view word) {
    return std::find(words.begin(), words.end(), word) != words.end();
  };
  for (const Cause& cause : causes->second) {
    if (parts.operands.starts_with(cause.operands) &&
        std::all_of(cause.words.begin(), cause.words.end(), has))
      return &cause.message;
  }
  return nullptr;
}

}  // namespace gpuatlas::probe
