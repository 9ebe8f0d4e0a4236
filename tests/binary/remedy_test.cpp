#include "binary/checking.hpp"
#include "gpuatlas/loading/drivers.hpp"
#include "gpuatlas/toolkit.hpp"

namespace gpuatlas::test {
namespace {

using binary::Image;
using testing::HasSubstr;
using testing::Not;

std::vector<std::vector<Image>> sample_containers() {
  const auto cubin = [](Target target, Version toolkit) {
    return Image{.target = target, .toolkit = toolkit};
  };
  const auto ptx = [](Target target, Version version) {
    return Image{.kind = binary::Kind::ptx, .target = target, .ptx_version = version};
  };
  return {{cubin(target("sm_80"), {12, 4})},   {cubin(target("sm_90a"), {13, 0})},
          {cubin(target("sm_100f"), {12, 9})}, {cubin(target("sm_50"), {12, 9})},
          {cubin(target("sm_35"), {11, 8})},   {ptx(target("sm_35"), {7, 8})},
          {ptx(target("sm_60"), {9, 2})},      {ptx(target("sm_90a"), {8, 8})}};
}

TEST(Remedy, WorksWhenAppliedOnEveryGpuAndDriver) {
  std::vector<std::optional<Version>> drivers = {std::nullopt};
  for (const Toolkit& toolkit : kToolkits) {
    if (toolkit.cuda.major >= 9) drivers.emplace_back(toolkit.cuda);
  }
  std::size_t applied = 0;
  for (const NvidiaChip& chip : kNvidiaChips) {
    const Target gpu = nvidia_target(chip.number).most_capable();
    for (const std::optional<Version>& driver : drivers) {
      for (const std::vector<Image>& images : sample_containers()) {
        const loading::Load before = loading::load(images, {gpu, driver});
        if (!fails(before.verdict)) continue;
        const loading::Remedy remedy = before.remedy.value();
        SCOPED_TRACE(loading::describe_images(images) + " on " + to_string(gpu) + " with " +
                     to_string(driver.value_or(Version{})) + ": " + advise::remedy_text(remedy));
        const loading::Situation after{gpu, remedy.driver ? remedy.driver : driver};
        ++applied;
        if (!remedy.build) {
          ASSERT_TRUE(loads(loading::load(images, after).verdict));
          continue;
        }
        for (const Version toolkit :
             {*remedy.build->min_toolkit, remedy.build->max_toolkit.value_or(newest_toolkit().cuda)}) {
          ASSERT_TRUE(toolkit_builds(toolkit, remedy.build->target)) << to_string(toolkit);
          const Image built{.target = remedy.build->target, .toolkit = toolkit};
          ASSERT_EQ(verdict_name(loading::load({&built, 1}, after).verdict), "native") << to_string(toolkit);
        }
      }
    }
  }
  EXPECT_GT(applied, 3000U);
}

std::string fixes_of(const std::string& bytes, const std::string& gpu, const std::string& driver = "") {
  return commands::to_json(commands::check_bytes(bytes, "file", on(gpu, driver)))["fixes"].dump();
}

TEST(Remedy, KeepsTheSuffixThatTheCodeNeeds) {
  EXPECT_THAT(fixes_of(cubins_for("90a"), "RTX 5090"),
              testing::AllOf(HasSubstr("code=sm_120a"), HasSubstr("may not be enough")));
  EXPECT_THAT(fixes_of(cubins_for("100f"), "RTX 5090"), HasSubstr("code=sm_120f"));
  EXPECT_THAT(fixes_of(cubins_for("80 90 90a"), "RTX 5090"), HasSubstr("code=sm_120`"));
  const std::string header = ".version 8.8\n.target sm_90a\n.address_size 64\n";
  EXPECT_THAT(
      fixes_of(header + ".entry k() .maxntid 128 { setmaxnreg.dec.sync.aligned.u32 40; }", "RTX 5090"),
      HasSubstr("code=sm_120f"));
  EXPECT_THAT(fixes_of(header + ".entry k() { ret; }", "RTX 5090"), HasSubstr("code=sm_120`"));
}

TEST(Remedy, IsTheSameInCheckArchsAndExplain) {
  const std::vector<std::string> thor = {"--on", "Jetson AGX Thor", "--driver", "12.8"};
  const auto said = [&](std::vector<std::string> words, const std::string& input) {
    words.insert(words.end(), thor.begin(), thor.end());
    return gpuatlas(words, {.input = input}).out;
  };
  EXPECT_THAT(said({"check", "-"}, cubins_for("90")), HasSubstr("`10.1`"));
  EXPECT_THAT(said({"archs", "9.0", "--toolkit", "12.8"}, ""), HasSubstr("`10.1`"));
  EXPECT_THAT(said({"explain"}, "no kernel image is available for execution on the device"),
              HasSubstr("`10.1`"));
  EXPECT_EQ(gpuatlas({"archs", "10.1", "--toolkit", "12.8", "--on", "Jetson AGX Thor", "--driver", "12.8"})
                .exit_code,
            0);
}

TEST(Remedy, TellsAnInstallerFromABuilder) {
  const std::string library = library_of(cubins_for("80"));
  EXPECT_THAT(fixes_of(library, "H100"), testing::AllOf(HasSubstr("Rebuild"), Not(HasSubstr("Install"))));
  const Scratch scratch;
  write_all(scratch, "", pip_package("old", "1.0", {{"old/_C.so", library}}));
  EXPECT_THAT(commands::check(scratch.path(), on("H100")).fixes,
              testing::ElementsAre("Install a build of old that has sm_90, made with CUDA 11.8 or later."));
}

}  // namespace
}  // namespace gpuatlas::test
