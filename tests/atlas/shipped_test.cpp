#include <algorithm>
#include <random>

#include "gpuatlas/base/embedded.hpp"
#include "gpuatlas/feature.hpp"
#include "gpuatlas/probe/operand_survey.hpp"
#include "gpuatlas/probe/survey.hpp"
#include "gpuatlas/toolkit.hpp"
#include "support/support.hpp"

namespace gpuatlas::test {
namespace {

const atlas::Atlas& shipped() { return atlas::Atlas::shipped(); }

TEST(ShippedAtlas, HoldsTheCatalogAndNothingElse) {
  const std::vector<ptx::Form> forms = ptx::catalog_forms();
  EXPECT_GE(forms.size(), 10'000U);
  EXPECT_EQ(shipped().form_count(), forms.size()) << "run ./run atlas";
  EXPECT_LT(embedded("atlas/verdicts.txt").size(), 2'000'000U);
}

TEST(ShippedAtlas, EveryFormIsAcceptedSomewhereUnlessMarkedUnverified) {
  for (const ptx::Form& form : ptx::catalog_forms()) {
    const std::optional<atlas::Support> support = shipped().find(form.text);
    ASSERT_TRUE(support) << "run ./run atlas for " << form.text;
    EXPECT_EQ(support->ever_accepted() == 0, form.family == ptx::kUnverifiedFamily) << form.text;
  }
}

/// Compiles each form where the atlas says that it is newest accepted, so the test above rests on ptxas
/// itself.
TEST(ShippedAtlas, EachFormCompilesWhereItIsSaidTo) {
  const std::vector<toolkit::Ptxas> releases = probe::open_releases(source_dir() / "build/toolkits");
  ASSERT_EQ(releases.size(), shipped().releases().size());
  std::vector<std::string> waiting = ptx::texts_of(ptx::catalog_forms());
  std::erase_if(waiting,
                [](const std::string& form) { return shipped().find(form).value().ever_accepted() == 0; });
  for (std::size_t release = releases.size(); release-- > 0;) {
    for (const Target target : releases[release].targets) {
      const auto here = std::partition(waiting.begin(), waiting.end(), [&](const std::string& form) {
        return (shipped().find(form)->releases[release].accepted & atlas::bit(*shipped().column(target))) ==
               0;
      });
      const std::vector<std::string> forms(here, waiting.end());
      waiting.erase(here, waiting.end());
      const probe::Replies replies = probe::ask(releases[release], forms, std::array{target});
      for (std::size_t i = 0; i < forms.size(); ++i)
        EXPECT_EQ(replies.by_question[0][i].kind, probe::Reply::kAccepted) << forms[i];
      if (waiting.empty()) return;
    }
  }
  FAIL() << waiting.size() << " forms were not compiled";
}

TEST(ShippedAtlas, EqualsPtxas13OnEveryFormAndTarget) {
  const toolkit::Ptxas ptxas = toolkit::open_ptxas(tool("13.0", "ptxas"));
  const std::size_t release = shipped().release(ptxas.version);
  ASSERT_EQ(shipped().targets_in(shipped().releases()[release].targets), ptxas.targets);
  const std::vector<std::string> forms = ptx::texts_of(ptx::catalog_forms());
  const probe::Replies replies = probe::ask(ptxas, forms, ptxas.targets);
  for (std::size_t form = 0; form < forms.size(); ++form) {
    std::vector<Target> takers;
    for (std::size_t i = 0; i < ptxas.targets.size(); ++i) {
      if (replies.by_question[i][form].kind == probe::Reply::kAccepted) takers.push_back(ptxas.targets[i]);
    }
    ASSERT_TRUE(takers ==
                shipped().targets_in(shipped().find(forms[form]).value().releases[release].accepted))
        << forms[form];
  }
}

TEST(ShippedAtlas, ASampleRebuiltFromEveryReleaseIsTheSame) {
  const std::vector<std::string> all = ptx::texts_of(ptx::catalog_forms());
  std::vector<std::string> sample;
  std::sample(all.begin(), all.end(), std::back_inserter(sample), 60, std::mt19937(4));
  const std::vector<toolkit::Ptxas> releases = probe::open_releases(source_dir() / "build/toolkits");
  EXPECT_TRUE(probe::survey(releases, sample, nullptr) == probe::survey(releases, sample, &shipped()));
}

TEST(ShippedAtlas, TheOperandsOfAnOpcodeMeasuredAfreshAreTheSame) {
  const std::vector<ptx::Rule> rules =
      ptx::catalog_rules([](std::string_view word) { return word == "discard"; });
  const std::vector<toolkit::Ptxas> releases = probe::open_releases(source_dir() / "build/toolkits");
  const std::string fresh = probe::survey_operands(releases, rules, shipped(), nullptr);
  EXPECT_EQ(fresh, probe::survey_operands(releases, rules, shipped(), &ptx::VariantTable::shipped()));
  // It compiles for sm_80, and not for later architectures.
  EXPECT_THAT(fresh, testing::HasSubstr(" shared:unsure="));
}

}  // namespace
}  // namespace gpuatlas::test
