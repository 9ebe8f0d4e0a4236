#include <fmt/format.h>

#include <csignal>

#include "gpuatlas/os/file.hpp"
#include "probe/probing.hpp"

namespace gpuatlas::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// The real ptxas, except that it runs `action` on a module that holds `word`.
std::string ptxas_with_a_flaw(const Scratch& scratch, const std::string& word, const std::string& action) {
  return scratch.write_program(
      "ptxas", fmt::format("#!/bin/sh\nif grep -q {} /dev/stdin; then {}; fi\nexec '{}' \"$@\"\n", word,
                           action, tool("13.0", "ptxas")));
}

Outcome probe_with(const std::string& ptxas, const std::string& lines, std::vector<std::string> more = {}) {
  more.insert(more.begin(), {"probe", "--ptxas", ptxas, "--forms", "-", "--target", "sm_90", "--json"});
  return gpuatlas(more, {.input = lines});
}

TEST(FailingPtxas, NoneIsFound) {
  const Scratch empty;
  const Outcome run = gpuatlas({"probe"}, {.environment = {"GPUATLAS_TOOL_PATH=" + empty.path().string()}});
  EXPECT_EQ(run.exit_code, 3);
  EXPECT_THAT(run.err, HasSubstr("pip install nvidia-cuda-nvcc"));
}

TEST(FailingPtxas, ThePathIsWrong) {
  for (const auto& [path, cause] : {std::pair{"/no/such/ptxas", "no such file"},
                                    {"/etc/passwd", "not executable"},
                                    {"/bin/true", "not NVIDIA's"}}) {
    const Outcome run = probe_with(path, kAdd);
    EXPECT_EQ(run.exit_code, 2) << path;
    EXPECT_THAT(run.err, HasSubstr(cause));
  }
}

TEST(FailingPtxas, OneThatAnswersAlikeToEverythingGivesNoVerdict) {
  for (const char* const action :
       {"kill -KILL $$", "exit 0", "echo 'ptxas fatal   : Out of licences' >&2; exit 1"}) {
    const Scratch scratch;
    const Outcome run = probe_with(ptxas_with_a_flaw(scratch, "entry", action), kAdd);
    EXPECT_EQ(run.exit_code, 3) << action;
    EXPECT_THAT(run.err, HasSubstr("does not work"));
  }
}

TEST(FailingPtxas, AHangCostsOnlyItsForm) {
  const Scratch scratch;
  const Outcome run = probe_with(ptxas_with_a_flaw(scratch, "brev", "sleep 100"),
                                 kAdd + std::string("brev.b32 %r1, %r2;\n") + kAdd, {"--time-limit", "3"});
  EXPECT_THAT(verdicts_of(run), ElementsAre("accepted", "compiler-fault", "accepted"));
  EXPECT_THAT(run.out, HasSubstr("did not finish in 3 s"));
}

TEST(FailingPtxas, AnErrorInItsOwnTextBlamesNoLineOfOurs) {
  const Scratch scratch;
  const std::string ptxas =
      ptxas_with_a_flaw(scratch, "brev", "echo 'ptxas <macro util>, line 5; error   : Bad' >&2; exit 255");
  EXPECT_THAT(verdicts_of(probe_with(ptxas, kAdd + std::string("brev.b32 %r1, %r2;\n"))),
              ElementsAre("accepted", testing::Ne("accepted")));
}

TEST(FailingPtxas, CtrlCLeavesNoChildAndTheOldResult) {
  const Scratch scratch;
  const Scratch output;
  const std::string result = output.write("result.json", "old");
  const std::string pid_file = scratch.path() / "pid";
  const Outcome run =
      probe_with(ptxas_with_a_flaw(scratch, "add",
                                   fmt::format("echo $$ > {}; kill -INT $PPID; exec sleep 100", pid_file)),
                 kAdd, {"-o", result});
  EXPECT_EQ(run.exit_code, 130);
  EXPECT_THAT(run.err, HasSubstr("interrupted"));
  EXPECT_EQ(os::read_file(result), "old");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(output.path()), {}), 1);
  EXPECT_NE(::kill(std::stoi(os::read_file(pid_file)), 0), 0);
}

TEST(NewerPtxas, ATargetThatTheTablesLackIsProbed) {
  const Scratch scratch;
  const std::string ptxas = scratch.write_program("ptxas", fmt::format(R"sh(#!/bin/bash
case $1 in
  --*) '{0}' "$1" | sed 's/sm_121/sm_135/g; s/V13.0/V14.2/' ;;
  *) '{0}' "${{@/_135/_121}}" <<<"$(sed s/sm_135/sm_121/)" ;;
esac
)sh",
                                                                       tool("13.0", "ptxas")));
  const std::string saved = scratch.path() / "new.json";
  const Outcome run = gpuatlas(
      {"probe", "--ptxas", ptxas, "--target", "sm_135,sm_135a", "--match", "setmaxnreg", "-o", saved});
  ASSERT_EQ(run.exit_code, 0) << run.err;
  const nlohmann::json diff = gpuatlas({"diff", "sm_135", "sm_135a", "--atlas", saved, "--json"}).json();
  EXPECT_EQ(diff["b"]["ptxas"], "14.2.88");
  EXPECT_THAT(diff["only_b"].dump(), HasSubstr("setmaxnreg.inc"));
  EXPECT_GT(diff["unknown"], 1000);
}

}  // namespace
}  // namespace gpuatlas::test
