#include "where/agreement.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "gpuatlas/advise/where.hpp"
#include "gpuatlas/atlas/atlas.hpp"
#include "gpuatlas/base/text.hpp"
#include "gpuatlas/os/file.hpp"
#include "gpuatlas/probe/engine.hpp"
#include "support/support.hpp"

namespace gpuatlas::test {

Agreement compare_with_ptxas(const std::vector<Sample>& samples, const std::string& release,
                             const std::vector<std::string>& targets) {
  std::vector<probe::Statement> statements;
  for (const Sample& sample : samples) {
    statements.push_back(probe::prepare(sample.instruction));
    if (!statements.back().block.empty()) statements.back().block.insert(1, sample.declarations);
  }
  const toolkit::Ptxas ptxas = toolkit::open_ptxas(tool(release, "ptxas"));
  std::vector<Target> asked;
  for (const std::string& name : targets) {
    if (ptxas.has(*parse_target(name))) asked.push_back(*parse_target(name));
  }
  const probe::Replies replies =
      probe::ask(ptxas, statements, probe::every_statement_on(asked, samples.size()), {.batch = 300});
  Agreement agreement;
  advise::Locator locator(atlas::Atlas::shipped());
  for (std::size_t i = 0; i < samples.size(); ++i) {
    const std::string text = samples[i].declarations + samples[i].instruction;
    const advise::WhereResult answer = locator.where_exactly(text, {.toolkit = parse_version(release)});
    bool accepted = false;
    bool wrong = false;
    for (std::size_t t = 0; t < asked.size(); ++t) {
      const probe::Reply reply = replies.by_question[t][i];
      const bool takes = reply.kind == probe::Reply::kAccepted;
      accepted = accepted || takes;
      const auto has = [&](const std::vector<Target>& list) {
        return std::count(list.begin(), list.end(), asked[t]) != 0;
      };
      if (wrong || has(answer.possible) || has(answer.accepted) == takes) continue;
      wrong = true;
      (takes ? agreement.wrong_no : agreement.wrong_yes)
          .push_back(fmt::format("{} // {}: {}", text, to_string(asked[t]),
                                 takes ? answer.problem : replies.messages[reply.message]));
    }
    agreement.accepted += accepted ? 1 : 0;
    agreement.open += answer.possible.empty() ? 0 : 1;
    if (!answer.possible.empty())
      fmt::print("open: {} // {}: {}\n", text, accepted ? "accepted" : "rejected",
                 fmt::join(answer.notes, "; "));
  }
  for (const std::string& line : agreement.wrong_yes) fmt::print("wrong yes: {}\n", line);
  for (const std::string& line : agreement.wrong_no) fmt::print("wrong no: {}\n", line);
  fmt::print("ptxas {}: {} instructions, {} accepted; {} wrong yes, {} wrong no, {} open\n", release,
             samples.size(), agreement.accepted, agreement.wrong_yes.size(), agreement.wrong_no.size(),
             agreement.open);
  return agreement;
}

namespace {

/// GPUATLAS_INSTRUCTIONS names another file to compare. Each line is any declarations, a tab, and an
/// instruction.
TEST(Agreement, OnInstructionsAsCompilersAndPeopleWriteThem) {
  const char* const other = std::getenv("GPUATLAS_INSTRUCTIONS");
  const std::string file = os::read_file(other != nullptr ? other : case_file("operands.tsv"));
  std::vector<Sample> samples;
  for (const std::string_view line : text::lines(file)) {
    const std::size_t tab = line.find('\t');
    if (tab != std::string_view::npos)
      samples.push_back({std::string(line.substr(0, tab)), std::string(line.substr(tab + 1))});
  }
  for (const std::string release : {"13.0", "13.5"}) {
    const Agreement agreement =
        compare_with_ptxas(samples, release, {"sm_75", "sm_90a", "sm_100a", "sm_120a"});
    EXPECT_GT(agreement.accepted, samples.size() / 4);
    EXPECT_EQ(agreement.wrong_yes.size() + agreement.wrong_no.size() + agreement.open, 0U);
  }
}

}  // namespace
}  // namespace gpuatlas::test
