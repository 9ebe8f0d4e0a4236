#include "gpuatlas/ptx/catalog.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>

#include "gpuatlas/base/embedded.hpp"
#include "gpuatlas/base/error.hpp"
#include "gpuatlas/base/text.hpp"

namespace gpuatlas::ptx {

RuleIndex catalog_index() {
  constexpr std::string_view folder = "catalog/";
  constexpr std::string_view ending = ".forms";
  RuleIndex index(embedded("catalog/common.sets"));
  for (const auto& [path, source] : embedded_files()) {
    if (!path.starts_with(folder) || !path.ends_with(ending)) continue;
    const std::string_view family = path.substr(folder.size(), path.size() - folder.size() - ending.size());
    index.add(family, source);
  }
  return index;
}

std::vector<Form> expand(const std::vector<Rule>& rules) {
  std::vector<Form> forms;
  std::unordered_set<std::string> seen;
  for (const Rule& rule : rules) try {
      for (const Choice& choice : rule.forms()) {
        std::string form = rule.form(choice);
        if (!seen.insert(form).second) continue;
        forms.push_back({std::move(form), std::string(rule.family), rule.operand_pattern(choice)});
      }
    } catch (const BadInput& error) {
      throw BadInput(fmt::format("{}.forms:{}: {}", rule.family, rule.line, error.what()));
    }
  return forms;
}

std::vector<std::string> texts_of(const std::vector<Form>& forms) {
  std::vector<std::string> texts(forms.size());
  std::transform(forms.begin(), forms.end(), texts.begin(), [](const Form& form) { return form.text; });
  return texts;
}

std::string_view mnemonic_of(std::string_view form) {
  // Inline assembly opens a block, and may declare registers, before its instruction.
  while (form.starts_with('{') || (form.starts_with('.') && text::contains(form, ";")))
    form = text::trim(form.substr(form.starts_with('{') ? 1 : form.find(';') + 1));
  if (form.starts_with('@')) form = text::trim(form.substr(std::min(form.find_first_of(" \t"), form.size())));
  return form.substr(0, form.find_first_of(" \t;{[(%"));
}

std::string_view first_word_of(std::string_view form) {
  const std::string_view mnemonic = mnemonic_of(form);
  return mnemonic.substr(0, mnemonic.find('.'));
}

bool matches(const Form& form, const std::vector<std::string>& globs) {
  const std::string_view mnemonic = mnemonic_of(form.text);
  return globs.empty() || std::any_of(globs.begin(), globs.end(), [&](const std::string& glob) {
           return text::glob_match(glob, mnemonic) || text::glob_match(glob, form.text) ||
                  (!form.family.empty() && text::lower(glob) == form.family) ||
                  (glob.find_first_of("*?") == std::string::npos && text::glob_match(glob + ".*", mnemonic));
         });
}

std::vector<Form> select(std::vector<Form> forms, const std::vector<std::string>& globs) {
  std::erase_if(forms, [&](const Form& form) { return !matches(form, globs); });
  if (forms.empty() && !globs.empty()) {
    throw BadInput(
        fmt::format("no form matches '{}'", text::printable(fmt::to_string(fmt::join(globs, "' or '")))),
        "give a family, the start of a mnemonic (mma.sp) or a pattern ('*e4m3*')");
  }
  return forms;
}

}  // namespace gpuatlas::ptx
