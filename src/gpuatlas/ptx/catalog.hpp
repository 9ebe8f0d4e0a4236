#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "gpuatlas/ptx/grammar.hpp"

namespace gpuatlas::ptx {

/// Holds what the manual gives but no ptxas of the atlas takes. Its forms are kept out of the counts.
inline constexpr std::string_view kUnverifiedFamily = "unverified";

/// One instruction with its operands.
struct Form {
  std::string text;
  std::string family;   ///< The catalog file, or empty for a user's form.
  std::string pattern;  ///< The operands as the grammar has them, for `write_operands`.
};

/// The rules of data/catalog.
RuleIndex catalog_index();

inline std::vector<Rule> catalog_rules(const OpcodeFilter& filter = {}) {
  return catalog_index().rules(filter);
}

/// What the rules expand to, each form once, in the order of the files.
std::vector<Form> expand(const std::vector<Rule>& rules);

/// True if a glob matches the form's family, its mnemonic or its whole text, or if there is no glob.
/// A glob with no wildcard also matches the mnemonics that it begins, up to a dot.
bool matches(const Form& form, const std::vector<std::string>& globs);

/// Keeps the forms that match. Throws `BadInput` if none does.
std::vector<Form> select(std::vector<Form> forms, const std::vector<std::string>& globs);

/// The catalog's forms, or those that match.
inline std::vector<Form> catalog_forms(const std::vector<std::string>& globs = {}) {
  return select(expand(catalog_rules()), globs);
}

std::vector<std::string> texts_of(const std::vector<Form>& forms);

/// `ld.global.f32` of `@%p1 ld.global.f32 %f1, [%rd1];`
std::string_view mnemonic_of(std::string_view form);
/// `ld` of the same.
std::string_view first_word_of(std::string_view form);

}  // namespace gpuatlas::ptx
