#include "gpuatlas/sass/typed.hpp"

#include <fmt/format.h>

#include "gpuatlas/advise/where.hpp"
#include "gpuatlas/atlas/atlas.hpp"
#include "gpuatlas/base/error.hpp"
#include "gpuatlas/base/text.hpp"
#include "gpuatlas/ptx/matcher.hpp"
#include "gpuatlas/ptx/module.hpp"
#include "gpuatlas/ptx/pasted.hpp"

namespace gpuatlas::sass {
namespace {

struct ResultFinder : ptx::Listener {
  std::optional<std::set<std::string, std::less<>>> names{std::in_place};

  void instruction(const ptx::Instruction& instruction) override {
    thread_local ptx::Matcher matcher;
    const ptx::Match match = matcher.match(instruction, ptx::Undeclared::kIsContext);
    if (match.readings.empty()) names.reset();
    if (!names) return;
    const ptx::Spelling& spelling = match.readings[0].spelling;
    const std::string pattern = spelling.rule->operand_pattern(spelling.choice);
    const std::vector<std::string_view> operands = ptx::pieces_of(pattern, ',');
    for (const ptx::Item& item : instruction.items) {
      // The parser keeps a call's lists whole.
      if (item.kind == ptx::Kind::kList) return names.reset();
      if (item.operand >= operands.size() ||
          operands[item.operand].find_first_of("=+") == std::string_view::npos)
        continue;
      if (!operands[item.operand].starts_with('[')) names->emplace(item.text);
    }
  }
};

/// Rewrites each mnemonic that has blanks between its modifiers.
struct ModifierJoiner : ptx::Listener {
  std::string_view rest;
  std::string joined;

  void instruction(const ptx::Instruction& instruction) override {
    const std::string_view opcode = instruction.mnemonic.substr(0, instruction.mnemonic.find('.'));
    if (text::contains(instruction.text, instruction.mnemonic)) return;
    const std::size_t guard = instruction.text.starts_with('@') ? instruction.text.find_first_of(" \t") : 0;
    const char* const start = instruction.text.data() + instruction.text.find(opcode, guard);
    const char* const end = instruction.text.data() + instruction.text.size();
    joined.append(rest.data(), start)
        .append(instruction.mnemonic)
        .append(" ")
        .append(text::trim(instruction.operands));
    rest.remove_prefix(end - rest.data());
  }
};

/// Joins the lines, without their comments.
std::string on_one_line(std::string_view code) {
  std::string line;
  for (const std::string_view part : text::lines(code))
    line.append(text::trim(part.substr(0, part.find("//")))).push_back(' ');
  return std::string(text::trim(line));
}

}  // namespace

std::string with_joined_modifiers(const std::string& code) {
  ModifierJoiner joiner;
  joiner.rest = code;
  try {
    ptx::parse_fragment(code, joiner);
  } catch (const ptx::SyntaxError&) {
    return code;
  }
  return joiner.joined.append(joiner.rest);
}

std::vector<ptx::Form> forms_meant(std::string_view typed) {
  using Result = advise::WhereResult;
  const std::string code = with_joined_modifiers(on_one_line(ptx::pasted_ptx(text::without_bom(typed))));
  if (code.empty())
    throw BadInput("the instruction is blank", "give one such as 'fma.rn.f32 %f1, %f2, %f3, %f4;'");
  const bool one_word = code.find_first_of(" \t;") == std::string::npos;
  if (one_word && code.find_first_of("*?") != std::string::npos) return ptx::catalog_forms({code});

  advise::Locator locator(atlas::Atlas::shipped());
  if (locator.where_exactly(code).kind == Result::kInstruction) return {{.text = code}};
  const Result found = locator.where(code);
  if (found.kind == Result::kPrefix) return ptx::catalog_forms({code + "*"});
  if (found.kind != Result::kMalformed) return {{.text = found.form}};
  // ptxas has the last word on a whole instruction.
  if (!one_word) return {{.text = code}};
  throw BadInput(found.problem, found.nearest.empty()
                                    ? ""
                                    : fmt::format("did you mean {}", fmt::join(found.nearest, " or ")));
}

std::optional<std::set<std::string, std::less<>>> written_names(std::string_view code) {
  ResultFinder finder;
  try {
    ptx::parse_fragment(code, finder);
  } catch (const ptx::SyntaxError&) {
    return std::nullopt;
  }
  return std::move(finder.names);
}

}  // namespace gpuatlas::sass
