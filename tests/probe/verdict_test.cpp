#include <algorithm>
#include <map>
#include <random>
#include <set>

#include "gpuatlas/base/text.hpp"
#include "gpuatlas/probe/probe.hpp"
#include "probe/probing.hpp"

namespace gpuatlas::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(Verdicts, AgreeWithEveryRecordedCellInAnyOrder) {
  auto rows = case_rows("ptx-forms.tsv");
  std::mt19937 random(7);
  for (int round = 0; round < 2; ++round) {
    std::string lines;
    for (const auto& row : rows) lines += row[0] + "\n";
    const nlohmann::json results = probe_lines(lines, {"--json"}).json().at("results");
    ASSERT_EQ(results.size(), rows.size() * 23);
    for (std::size_t i = 0; i < results.size(); ++i) {
      const auto& row = rows[i / 23];
      const std::vector<std::string_view> accepted = text::split(row[2], ",");
      const bool taken =
          std::count(accepted.begin(), accepted.end(), results[i]["target"].get<std::string>()) != 0;
      EXPECT_EQ(results[i]["form"], row[0]);
      EXPECT_EQ(results[i]["verdict"], taken               ? "accepted"
                                       : row[1] == "valid" ? "needs-target"
                                                           : row[1])
          << results[i];
    }
    std::shuffle(rows.begin(), rows.end(), random);
  }
}

TEST(Verdicts, OfABatchEqualThoseOfOneProcessForEachForm) {
  const std::vector<std::string> catalog = ptx::texts_of(ptx::catalog_forms());
  std::mt19937 random(2027);
  for (const auto& [release, chosen] :
       {std::pair{"11.8", target("sm_70")}, {"13.0", target("sm_100a")}, {"13.5", target("sm_121a")}}) {
    std::vector<std::string> sample;
    std::sample(catalog.begin(), catalog.end(), std::back_inserter(sample), 200, random);
    std::shuffle(sample.begin(), sample.end(), random);
    const toolkit::Ptxas ptxas = toolkit::open_ptxas(tool(release, "ptxas"));
    const probe::Replies batched = probe::ask(ptxas, sample, std::array{chosen});
    const probe::Replies alone = probe::ask(ptxas, sample, std::array{chosen}, {.batch = 1});
    std::set<probe::Reply::Kind> seen;
    for (std::size_t i = 0; i < sample.size(); ++i) {
      EXPECT_EQ(batched.by_question[0][i].kind, alone.by_question[0][i].kind) << release << ": " << sample[i];
      seen.insert(alone.by_question[0][i].kind);
    }
    EXPECT_GE(seen.size(), 2U);
  }
}

TEST(Verdicts, ACrashCostsOnlyItsForm) {
  const Outcome run =
      probe_lines(std::string("ret;\n") + kAdd + "atom.global.cas.b128 %q1, [%rd1], %q2, 0;\n" + kAdd);
  EXPECT_THAT(verdicts_of(run), ElementsAre("accepted", "accepted", "compiler-fault", "accepted"));
  EXPECT_THAT(run.out, HasSubstr("signal 11"));
}

TEST(Verdicts, ErrorsThatOnlyCodeGenerationFindsGoToTheirForm) {
  const Outcome run = probe_lines(std::string(kAdd) +
                                      "ld.global.u32 %r1, [%r2];\n"
                                      "tcgen05.shift.cta_group::1.down [%rd1];\n"
                                      "tcgen05.relinquish_alloc_permit.cta_group::1.sync.aligned;\n"
                                      "tcgen05.relinquish_alloc_permit.cta_group::2.sync.aligned;\n",
                                  {"--target", "sm_100a", "--json"});
  EXPECT_THAT(verdicts_of(run),
              ElementsAre("accepted", "needs-toolkit", "malformed", "accepted", "accepted"));
}

TEST(Verdicts, ASyntaxErrorIsBlamedOnlyOnFormsWithTheSameCause) {
  const Outcome run = probe_lines(
      "ld.shared::nope.b32 %r1, [%r2];\nld.volatile.shared::nope.b32 %r1, [%r2];\nld.shared::cta.b32 %r1, "
      "[%r2];\n"
      "ld.5 %r1, [%rd1];\nld.b32 %r1, [%rd1];\nadd.s32 %r1, %r2 %r3;\nadd.s32 %r1, %r2, %r3;\n");
  EXPECT_THAT(verdicts_of(run), ElementsAre("malformed", "malformed", "accepted", "malformed", "accepted",
                                            "malformed", "accepted"));
}

TEST(Verdicts, ASyntaxErrorInWhatPtxasExpandsAFormToIsThatFormsAlone) {
  std::string lines = "st.async.release.gpu.u8 [%rd1], some_local+32;\nld.shared::cta.u32:4 %r1, [%r2];\n";
  lines += "st.b32 [%rd1], some_local+32;\nld.shared::cta.u32 %r1, [%r2];\n";
  EXPECT_THAT(verdicts_of(probe_lines(lines, {"--target", "sm_100a", "--jobs", "1", "--json"})),
              ElementsAre("malformed", "malformed", "accepted", "accepted"));
}

TEST(Verdicts, AShortAddressHidesNoOther) {
  const std::vector<std::string> verdicts =
      verdicts_of(probe_lines("ld.global.u32 %r1, [%r2];\nld.global.u32 %r1, [%rs2];\n"));
  EXPECT_THAT(verdicts, ElementsAre(testing::Ne("accepted"), "accepted"));
}

TEST(Verdicts, NameWhatWouldBeAccepted) {
  const nlohmann::json results =
      probe_lines("wgmma.fence.sync.aligned;\nfma.f16 %rs1, %rs2, %rs3, %rs4;\nadd.s8x4 %r1, %r2, %r3;\n",
                  {"--target", "sm_120a", "--json"})
          .json()["results"];
  EXPECT_THAT(results[0]["message"], testing::AllOf(HasSubstr("not supported on .target 'sm_120a'"),
                                                    HasSubstr("(accepted on sm_90a)")));
  EXPECT_THAT(results[1]["message"], HasSubstr("fma.rn.f16"));
  EXPECT_THAT(results[2]["message"], HasSubstr("accepted by CUDA 13.2 and later"));
}

TEST(Verdicts, CanBeReproducedWithPlainPtxas) {
  const Scratch scratch;
  const std::string ptxas = tool("13.0", "ptxas");
  for (const auto& [name, accepted] : {std::pair{"sm_121", false}, {"sm_121a", true}}) {
    const Outcome run = gpuatlas(
        {"probe", "--ptxas", ptxas, "--target", name, "--reproduce", "setmaxnreg.inc.sync.aligned.u32 232;"});
    const std::string arch = std::string("-arch=") + name;
    EXPECT_THAT(run.out, HasSubstr(arch + " form.ptx"));
    EXPECT_EQ(os::run_process({ptxas, arch, scratch.write("form.ptx", run.out), "-o", "/dev/null"}).ok(),
              accepted);
  }
}

}  // namespace
}  // namespace gpuatlas::test
