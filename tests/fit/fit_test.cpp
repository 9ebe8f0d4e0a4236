#include "gpuatlas/advise/fit.hpp"

#include <random>

#include "gpuatlas/base/error.hpp"
#include "support/support.hpp"

namespace gpuatlas {
namespace {

using testing::HasSubstr;

static_assert(occupancy(target("sm_89"), {.threads = 384, .registers = 162})->launches());
static_assert(!occupancy(target("sm_89"), {.threads = 385, .registers = 162})->launches());
static_assert(!occupancy(target("sm_135a"), {.threads = 32}));
static_assert(!occupancy(Multiprocessor{}, {.threads = 32}).launches());

test::Outcome run_fit(std::vector<std::string> words, const std::string& variable = "") {
  words.insert(words.begin(), "fit");
  return test::gpuatlas(words, {.environment = {"GPUATLAS_TARGET=" + variable}});
}

TEST(Fit, TooManyRegistersNamesBothWaysOut) {
  const auto run = run_fit({"--on", "RTX 4090", "--threads", "512", "--regs", "162", "--json"});
  EXPECT_EQ(run.exit_code, 1);
  EXPECT_EQ(run.json()["blocks_per_sm"], 0);
  EXPECT_EQ(run.json()["limited_by"], "registers");
  EXPECT_EQ(run.json()["changes"][0]["regs"], 128);
  EXPECT_EQ(run.json()["changes"][1]["threads"], 384);
}

TEST(Fit, SaysWhenSharedMemoryNeedsTheOptInAndWhenThatIsNotEnough) {
  EXPECT_THAT(run_fit({"--on", "RTX 3090", "--smem", "48K"}).out, testing::Not(HasSubstr("opt-in")));
  const auto opted = run_fit({"--on", "RTX 3090", "--smem", "49153"});
  EXPECT_EQ(opted.exit_code, 0);
  EXPECT_THAT(opted.out, HasSubstr("needs the opt-in"));
  const auto over = run_fit({"--on", "RTX 3090", "--threads", "128", "--smem", "110592"});
  EXPECT_EQ(over.exit_code, 1);
  EXPECT_THAT(over.out, HasSubstr("use at most 101376 bytes"));
}

TEST(Fit, UnknownLimitsAreNeitherYesNorNo) {
  for (const char* gpu : {"sm_135a", "apple-m4"}) {
    const auto run = run_fit({"--on", gpu, "--threads", "256", "--json"});
    EXPECT_EQ(run.exit_code, 3) << gpu;
    EXPECT_TRUE(run.json()["blocks_per_sm"].is_null());
  }
  EXPECT_EQ(run_fit({"--on", "apple-m4", "--smem", "40K"}).exit_code, 1);
}

TEST(Fit, TheGpuComesFromTheOptionThenTheVariable) {
  EXPECT_EQ(run_fit({"--json"}, "T4").json()["target"], "sm_75");
  EXPECT_EQ(run_fit({"--on", "A100", "--json"}, "T4").json()["target"], "sm_80");
  EXPECT_EQ(run_fit({}, "none").exit_code, 3);
  const auto wrong = run_fit({}, "H1000");
  EXPECT_EQ(wrong.exit_code, 2);
  EXPECT_THAT(wrong.err, HasSubstr("GPUATLAS_TARGET"));
}

TEST(Fit, AnRdnaBlockMayTakeTheRegistersOfTwoCus) {
  EXPECT_EQ(occupancy(target("gfx1030"), {1024, 128})->blocks_per_sm, 1);
  EXPECT_EQ(occupancy(target("gfx1030"), {1024, 129})->blocks_per_sm, 0);
}

TEST(Fit, EveryChangeHelpsAndARefusalAlwaysHasOne) {
  std::mt19937 random(7);
  const auto up_to = [&](int most) { return static_cast<int>(random() % (most + 1U)); };
  for (const Target each : known_targets()) {
    for (int i = 0; multiprocessor(each) && i < 100; ++i) {
      const Kernel kernel{1 + up_to(1200), up_to(300), up_to(1 << up_to(19))};
      const advise::Fit fit = advise::fit({each}, kernel);
      ASSERT_TRUE(fit.launches == Answer::yes || !fit.changes.empty());
      for (const advise::FitChange& change : fit.changes) {
        ASSERT_GT(change.occupancy->warps_per_sm, fit.occupancy->warps_per_sm) << change.text;
      }
      const std::optional<Kernel> cut = with_one_more_block(*multiprocessor(each), kernel);
      for (int Kernel::*demand : {&Kernel::registers, &Kernel::shared}) {
        if (!cut || (*cut).*demand == kernel.*demand) continue;
        Kernel greedy = *cut;
        ++(greedy.*demand);
        ASSERT_EQ(occupancy(each, greedy)->blocks_per_sm, fit.occupancy->blocks_per_sm)
            << "the cut is deeper than needed";
      }
    }
  }
}

TEST(Fit, ReadsSizesAndShapesAsPeopleTypeThem) {
  for (const char* size : {"49152", "49,152", "49_152", "0xC000", "48K", "48 KiB", "48kb", " 49152 bytes"}) {
    EXPECT_EQ(advise::parse_byte_count(size), 49152) << size;
  }
  EXPECT_EQ(advise::parse_byte_count("1.5k"), 1536);
  for (const char* size :
       {"", "-1", "49.152", "1,5k", "48G", "k", "0x", "nan", "99999999999999999999", "1e3"}) {
    EXPECT_THROW(advise::parse_byte_count(size), BadInput) << size;
  }
  for (const char* shape : {"1024", "1,024", "32x32", "32 X 32", "32,32", "(16, 16, 4)"}) {
    EXPECT_EQ(advise::parse_block_shape(shape).threads, 1024) << shape;
  }
  for (const char* shape : {"0", "-32", "x", "16x", "16x0", "2x2x2x2", "1.5", "99999x99999x99999"}) {
    EXPECT_THROW(advise::parse_block_shape(shape), BadInput) << shape;
  }
}

TEST(FitCommand, ABlockIsAtMost64Deep) {
  EXPECT_EQ(test::gpuatlas({"fit", "--on", "H100", "--threads", "2x1x64"}).exit_code, 0);
  const test::Outcome deep = test::gpuatlas({"fit", "--on", "H100", "--threads", "1x1x128", "--json"});
  EXPECT_EQ(deep.exit_code, 1);
  EXPECT_EQ(deep.json()["blocks_per_sm"], 0);
}

}  // namespace
}  // namespace gpuatlas
