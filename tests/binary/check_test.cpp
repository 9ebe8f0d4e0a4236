#include <fmt/format.h>

#include "binary/checking.hpp"
#include "gpuatlas/base/text.hpp"
#include "gpuatlas/os/file.hpp"

namespace gpuatlas::test {

std::string cubins_for(const std::string& targets) {
  static std::map<std::string, std::string> made;
  std::string images;
  for (const std::string_view target : text::split(targets, " "))
    images += fmt::format("cubin:{}@13.0 ", target);
  std::string& fatbin = made[targets];
  if (fatbin.empty()) fatbin = real_fatbin(images);
  return fatbin;
}

std::string tar_of(const NamedBytes& members, const std::vector<std::string>& options) {
  const Scratch scratch;
  write_all(scratch, "", members);
  std::vector<std::string> command = {"tar", "-C", scratch.path(), "-cf", "-"};
  command.insert(command.end(), options.begin(), options.end());
  for (const auto& [name, bytes] : members) command.push_back("./" + name);
  return output_of(command);
}

std::string filtered(const std::vector<std::string>& command, const std::string& bytes) {
  const os::ProcessResult run = os::run_process(command, {.input = bytes});
  EXPECT_TRUE(run.ok()) << run.err;
  return run.out;
}

NamedBytes pip_package(const std::string& name, const std::string& version, const NamedBytes& files,
                       const std::string& more_metadata) {
  NamedBytes all = files;
  std::string record;
  for (const auto& [path, bytes] : files) record += path + ",,\r\n";
  const std::string folder = fmt::format("{}-{}.dist-info/", name, version);
  all.emplace_back(folder + "RECORD", record);
  all.emplace_back(folder + "METADATA",
                   fmt::format("Name: {}\nVersion: {}\n{}\nName: prose\n", name, version, more_metadata));
  return all;
}

namespace {

using testing::Contains;
using testing::HasSubstr;

TEST(Check, AgreesWithTheH100OnStoredFatbins) {
  const auto rows = recorded_rows("fatbins/loads.tsv");
  ASSERT_FALSE(rows.empty());
  for (const auto& row : rows) {
    EXPECT_EQ(verdict_of(os::read_file(case_file("fatbins/" + row[0])), on("H100", "580.178.04")), row[1])
        << row[0];
  }
}

TEST(Check, PicksTheImageThatTheH100Picked) {
  const auto rows = recorded_rows("driver-loads.tsv");
  ASSERT_GT(rows.size(), 100U);
  for (const auto& row : rows) {
    const commands::CheckResult result =
        commands::check_bytes(real_fatbin(row[0]), "file", on("H100", "580.178.04"));
    ASSERT_EQ(verdict_name(result.verdict), row[1]) << row[0];
    if (!loads(result.verdict)) continue;
    EXPECT_EQ(text::split(row[0], " ").at(result.gpus[0].outcomes[0].load.image.value()), row[2]) << row[0];
  }
}

TEST(Check, EachContainerNeedsItsOwnImage) {
  const std::string both = real_fatbin("cubin:80@13.0 cubin:90@13.0");
  const commands::CheckResult result =
      commands::check_bytes(zip_of({{"p/good.so", library_of(both)},
                                    {"p/bad.so", library_of(both + real_fatbin("cubin:80@13.0"))}}),
                            "file", on("H100"));
  EXPECT_EQ(result.verdict, commands::LoadVerdict::partial);
  EXPECT_THAT(result.gpus[0].reasons, testing::ElementsAre(HasSubstr("p/bad.so: 1 part with cubin sm_80.")));
  EXPECT_THAT(result.gpus[0].fixes, Contains(HasSubstr("code=sm_90")));
  EXPECT_EQ(verdict_of(library_of(both + real_fatbin("ptx:80@8.0")), on("H100")), "jit");
}

TEST(Check, CubinsNeedADriverOfTheirMajorRelease) {
  const std::string filler(binary::kAlwaysOpenedBytes, '\0');
  const auto verdict = [&](const std::string& image, const std::string& gpu, const std::string& driver) {
    // Large enough to be judged mostly by its headers.
    const std::string fatbin = real_fatbin(image, {"--compress-all", "--compress-mode=speed"});
    std::string large = verdict_of(library_of(fatbin + filler), on(gpu, driver));
    EXPECT_EQ(verdict_of(fatbin, on(gpu, driver)), large);
    return large;
  };
  EXPECT_EQ(verdict("cubin:90@13.0", "H100", "570.124.06"), "driver-too-old");
  EXPECT_EQ(verdict("cubin:90@12.9", "H100", "525.60.13"), "native");
  EXPECT_EQ(verdict("cubin:80@12.4", "A100", "470.42.01"), "driver-too-old");
  EXPECT_EQ(verdict("cubin:80@11.8", "A100", "470.42.01"), "native");
  EXPECT_EQ(verdict("cubin:120@13.0", "RTX 5090", "12.8"), "driver-too-old");
  EXPECT_EQ(verdict("cubin:120@12.9", "RTX 5090", "12.8"), "native");
}

TEST(Check, OtherWaysForADriverToFallShort) {
  const std::string zstd = real_fatbin("cubin:80@12.4", {"--compress-all", "--compress-mode=size"});
  EXPECT_EQ(verdict_of(zstd, on("A100", "12.2")), "driver-too-old");
  EXPECT_EQ(verdict_of(zstd, on("A100", "12.4")), "native");
  const std::string ptx = ptx_module("7.0", "sm_60");
  EXPECT_EQ(verdict_of(ptx, on("RTX 5090", "12.4")), "driver-too-old");
  EXPECT_EQ(verdict_of(ptx, on("GTX 1080", "580.65.06")), "jit");
  EXPECT_EQ(verdict_of(ptx, on("GTX 1080", "590.44.01")), "no-image");
}

TEST(Check, OrinLoadsAmpereCubinsFromCuda13_2) {
  EXPECT_EQ(verdict_of(real_cubin("12.4", "sm_80"), on("sm_87", "12.6")), "no-image");
  EXPECT_EQ(verdict_of(real_cubin("13.0", "sm_80"), on("sm_87", "13.0")), "unknown");
  EXPECT_EQ(verdict_of(real_cubin("13.0", "sm_86"), on("sm_87", "13.2")), "native");
  const commands::CheckResult any_driver =
      commands::check_bytes(real_cubin("13.0", "sm_80"), "file", on("sm_87"));
  EXPECT_EQ(any_driver.gpus[0].min_cuda, (Version{13, 2}));
  EXPECT_EQ(any_driver.gpus[0].min_driver, std::nullopt);
}

TEST(Check, AJetsonsDriverNumberDoesNotTellItsCudaVersion) {
  const std::string ptx = ptx_module("8.5", "sm_80");
  EXPECT_EQ(verdict_of(ptx, on("Jetson AGX Orin", "540.4.0")), "unknown");
  EXPECT_EQ(verdict_of(ptx, on("Jetson AGX Orin", "12.6")), "jit");
  EXPECT_THAT(text_of(commands::check_bytes(ptx, "file", on("Jetson AGX Orin", "12.2"))),
              HasSubstr("JetPack"));
}

TEST(Check, NoDriverIsAssumedOrAdvisedPastTheLastOfAGpu) {
  EXPECT_EQ(verdict_of(ptx_module("6.0", "sm_30"), on("sm_30", "470.256.02")), "jit");
  for (const char* driver : {"", "470.256.02", "520.61.05"}) {
    const commands::CheckResult result =
        commands::check_bytes(ptx_module("7.8", "sm_37"), "file", on("K80", driver));
    EXPECT_EQ(verdict_of(result), "no-image") << driver;
    EXPECT_THAT(result.fixes, testing::Each(testing::Not(HasSubstr("520"))));
  }
  EXPECT_EQ(verdict_of(ptx_module("9.5", "sm_90"), on("H100", "620.32")), "jit");
}

TEST(Check, ThorTakesPtxUnderEitherName) {
  EXPECT_EQ(verdict_of(ptx_module("9.0", "sm_110"), on("sm_101")), "jit");
  EXPECT_EQ(verdict_of(ptx_module("8.7", "sm_101a"), on("sm_110")), "jit");
}

TEST(Check, StatesTheLowestDriverThatWillDo) {
  const auto lowest = [](const std::string& file, const std::string& gpu) {
    return to_string(commands::check_bytes(file, "file", on(gpu)).gpus[0].min_driver.value_or(Version{}));
  };
  const std::string filler(binary::kAlwaysOpenedBytes, '\0');
  const auto large = [&](const std::string& images) {
    return library_of(real_fatbin(images, {"--compress-all", "--compress-mode=size"}) + filler);
  };
  EXPECT_EQ(lowest(real_fatbin("cubin:80@11.8"), "A100"), "450.80.02");
  EXPECT_EQ(lowest(real_fatbin("cubin:80@12.9"), "A100"), "525.60.13");
  EXPECT_EQ(lowest(real_fatbin("cubin:80@12.9 ptx:80@8.8"), "H100"), "575.51.03");
  EXPECT_EQ(lowest(large("cubin:80@12.9"), "A100"), "550.54.14");
  EXPECT_EQ(lowest(large("cubin:120@12.9"), "RTX 5090"), "570.26");
  EXPECT_EQ(lowest(large("cubin:120@13.0"), "RTX 5090"), "580.65.06");
  EXPECT_EQ(lowest(real_fatbin("cubin:80@12.9"), "H100"), "0.0");
}

TEST(Check, NativeCodeCanBeRequired) {
  const std::string fatbin = real_fatbin("cubin:80@13.0 ptx:80@8.0");
  EXPECT_EQ(gpuatlas({"check", "-", "--on", "A100", "--require-native"}, {.input = fatbin}).exit_code, 0);
  const Outcome by_jit = gpuatlas({"check", "-", "--on", "H100", "--require-native"}, {.input = fatbin});
  EXPECT_EQ(by_jit.exit_code, 1);
  EXPECT_THAT(by_jit.out, HasSubstr("code=sm_90"));
}

TEST(Check, AmdTargetsMustMatchInProcessorAndSettings) {
  const auto verdict = [](const char* code, const char* gpu) {
    const binary::Image image{.kind = binary::Kind::amdgpu, .target = parse_target(code).value_or(Target{})};
    return verdict_name(loading::load({&image, 1}, {parse_target(gpu).value()}).verdict);
  };
  EXPECT_EQ(verdict("gfx90a:xnack-", "gfx90a:xnack-"), "native");
  EXPECT_EQ(verdict("gfx90a:xnack-", "gfx90a:xnack+"), "no-image");
  EXPECT_EQ(verdict("gfx1100", "gfx1101"), "no-image");
  EXPECT_EQ(verdict("gfx11-generic", "gfx1151"), "native");
  EXPECT_EQ(verdict("not in the tables", "gfx942"), "unknown");
}

/// The programs were also run on an H100, where the first worked, and the second did through a fresh link.
TEST(Check, ProgramsAndObjectsFromNvcc) {
  const Scratch scratch;
  const std::string source = scratch.write("m.cu", "__global__ void k(int* p) { *p = 7; }\nint main() {}\n");
  const auto nvcc = [&](std::vector<std::string> words, const std::string& name) {
    words.insert(words.begin(), {tool("13.0", "nvcc"), "-o", scratch.path() / name});
    output_of(words);
    return os::read_file(scratch.path() / name);
  };
  nvcc({"-c", "-gencode=arch=compute_90,code=sm_90", source}, "m.o");
  const std::string program = nvcc({"-arch=sm_75", scratch.path() / "m.o"}, "m");
  EXPECT_EQ(image_counts(program), (ImageCounts{{"cubin sm_75", 1}, {"cubin sm_90", 1}}));
  EXPECT_EQ(verdict_of(program, on("H100")), "native");
  EXPECT_EQ(verdict_of(program, on("T4")), "no-image");

  const std::string object = nvcc({"-dc", "-arch=sm_80", source}, "r.o");
  EXPECT_EQ(verdict_of(object, on("A100")), "unknown");
  EXPECT_EQ(verdict_of(object, on("T4")), "no-image");
  const std::string linked = nvcc({"-arch=sm_80", scratch.path() / "r.o"}, "r");
  EXPECT_EQ(verdict_of(linked, on("A100")), "native");
  EXPECT_EQ(verdict_of(linked, on("H100")), "unknown");
  EXPECT_EQ(verdict_of(linked, on("T4")), "no-image");

  const std::string lto = nvcc({"-fatbin", "-rdc=true", "-gencode=arch=compute_90,code=lto_90", source}, "l");
  EXPECT_EQ(image_counts(lto), (ImageCounts{{"lto sm_90", 1}}));
  EXPECT_EQ(verdict_of(lto, on("H100")), "no-image");
}

TEST(CheckCommand, ExitCodesGateOnEveryGpu) {
  const std::string fatbin = real_fatbin("cubin:80@13.0 ptx:90@8.0");
  const auto run = [&](std::vector<std::string> words, const std::string& input) {
    words.insert(words.begin(), {"check", "-"});
    return gpuatlas(words, {.input = input});
  };
  EXPECT_EQ(run({"--on", "A100,H100", "--on", "B200", "--driver", "13.0"}, fatbin).exit_code, 0);
  const Outcome failing = run({"--on", "A100", "--on", "T4", "--driver", "13.0"}, fatbin);
  EXPECT_EQ(failing.exit_code, 1);
  EXPECT_THAT(failing.out, testing::ContainsRegex("T4 \\(sm_75\\) +no-image"));
  EXPECT_EQ(run({"--on", "A100"}, fatbin.substr(0, 99)).exit_code, 2);
  const Outcome empty = run({"--on", "A100", "--json"}, "plain text");
  EXPECT_EQ(empty.exit_code, 1);
  EXPECT_THAT(empty.json()["reasons"].dump(), HasSubstr("no GPU code"));
}

TEST(CheckCommand, EveryGpuOfAMixedMachineCounts) {
  const auto exit_on = [](const std::string& machine) {
    return gpuatlas({"check", "-"},
                    {.input = cubins_for("90"), .environment = {"GPUATLAS_TARGET=" + machine}})
        .exit_code;
  };
  EXPECT_EQ(exit_on("H100,H200"), 0);
  EXPECT_EQ(exit_on("H100,T4"), 1);
  EXPECT_EQ(exit_on("gfx1036,H100"), 0);
  EXPECT_EQ(exit_on("gfx1036"), 1);
}

TEST(CheckCommand, TheExampleForCiFailsOnAWheelThatLacksAGpu) {
  const Scratch scratch;
  const auto run = [&](const std::string& images) {
    const std::string wheel = scratch.write("p.whl", zip_of({{"p/a.so", library_of(real_fatbin(images))}}));
    return os::run_process({source_dir() / "examples/check-wheel.sh", wheel},
                           {.environment = {"PATH=" + build_dir().string()}})
        .exit_code;
  };
  EXPECT_EQ(run("cubin:75@12.8 ptx:80@8.7"), 0);
  EXPECT_EQ(run("cubin:75@12.8 cubin:80@12.8 cubin:90@12.8"), 1);
}

TEST(Check, WithNoGpuSurveysThoseOfTheFilesVendor) {
  const commands::CheckResult result = commands::check_bytes(real_fatbin("ptx:75@7.0"), "file", {});
  ASSERT_GT(result.gpus.size(), 10U);
  for (const commands::GpuCheck& check : result.gpus) {
    EXPECT_TRUE(check.gpu.target.is_nvidia());
    EXPECT_EQ(loads(check.verdict), check.gpu.target.number >= 75) << check.gpu.label();
  }
}

}  // namespace
}  // namespace gpuatlas::test
