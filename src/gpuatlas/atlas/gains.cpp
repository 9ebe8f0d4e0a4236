#include "gpuatlas/atlas/gains.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "gpuatlas/base/text.hpp"
#include "gpuatlas/ptx/catalog.hpp"

namespace gpuatlas::atlas {
namespace {

Gain gain_of(std::span<const std::string_view> forms, std::span<const std::string_view> others) {
  Gain gain{std::string(ptx::first_word_of(forms[0])), forms.size()};
  std::set<std::string_view> seen;
  for (const std::string_view other : others) {
    for (const std::string_view word : text::split(ptx::mnemonic_of(other), ".")) seen.insert(word);
  }
  for (const std::string_view form : forms) {
    const std::string_view mnemonic = ptx::mnemonic_of(form);
    if (others.empty()) {
      const std::string_view start = mnemonic.substr(0, mnemonic.find('.', gain.opcode.size() + 1));
      if (seen.insert(start).second) gain.news.emplace_back(start);
      continue;
    }
    for (const std::string_view word : text::split(mnemonic, ".")) {
      if (seen.insert(word).second) gain.news.push_back("." + std::string(word));
    }
  }
  if (gain.news.empty()) gain.news.emplace_back(forms[0]);
  return gain;
}

}  // namespace

std::vector<Gain> gains(std::span<const std::string_view> forms, std::span<const std::string_view> others) {
  std::map<std::string_view, std::pair<std::vector<std::string_view>, std::vector<std::string_view>>>
      by_opcode;
  for (const std::string_view form : forms) by_opcode[ptx::first_word_of(form)].first.push_back(form);
  for (const std::string_view other : others) {
    if (const auto found = by_opcode.find(ptx::first_word_of(other)); found != by_opcode.end())
      found->second.second.push_back(other);
  }
  std::vector<Gain> result;
  result.reserve(by_opcode.size());
  for (const auto& [opcode, sides] : by_opcode) result.push_back(gain_of(sides.first, sides.second));
  std::stable_sort(result.begin(), result.end(),
                   [](const Gain& a, const Gain& b) { return a.forms > b.forms; });
  return result;
}

}  // namespace gpuatlas::atlas
