#include "binary/checking.hpp"
#include "gpuatlas/base/text.hpp"
#include "gpuatlas/os/file.hpp"

namespace gpuatlas::test {
namespace {

using testing::HasSubstr;

std::string repeated(const std::string& bytes, int times) {
  std::string all;
  for (int i = 0; i < times; ++i) all += bytes;
  return all;
}

std::string wheel_verdict(const NamedBytes& files, const std::string& gpu, const std::string& driver = "") {
  return verdict_of(zip_of(files), on(gpu, driver));
}

/// A file of tests/cases/inventories, which `./run packages --record` writes.
binary::Inventory recorded_inventory(const std::string& name) {
  const std::map<std::string_view, binary::Kind> kinds = {{"cubin", binary::Kind::cubin},
                                                          {"ptx", binary::Kind::ptx},
                                                          {"lto", binary::Kind::lto},
                                                          {"amdgpu", binary::Kind::amdgpu}};
  const std::map<std::string, binary::Packaging> packagings = {{"fatbin", binary::Packaging::fatbin},
                                                               {"bundle", binary::Packaging::bundle},
                                                               {"bare", binary::Packaging::bare}};
  binary::Inventory inventory{.path = name, .format = binary::Format::zip};
  for (const std::vector<std::string>& row : case_rows("inventories/" + name + ".tsv")) {
    const bool host = row[2] != "-";
    if (inventory.files.empty() || inventory.files.back().path != row[0]) {
      inventory.files.push_back({.path = row[0],
                                 .format = host ? binary::Format::elf : binary::Format::code_object,
                                 .linked = host && !row[0].ends_with(')')});
    }
    const std::uint64_t count = std::stoull(row[4]);
    binary::Container container{.packaging = packagings.at(row[1]), .section = host ? row[2] : ""};
    for (const std::string_view word : text::split(row[3], " ")) {
      const std::string_view target = word.substr(word.find(':') + 1);
      container.images.push_back(
          {.kind = kinds.at(word.substr(0, word.find(':'))),
           .target = parse_any_target(target.substr(0, target.find('/'))).value_or(Target{}),
           .relocatable = word.ends_with("/r"),
           .unpacked_bytes = std::stoull(row[5]) / count});
    }
    inventory.files.back().containers.insert(inventory.files.back().containers.end(), count, container);
  }
  return inventory;
}

TEST(MainCode, RealPackagesGetTheirKnownAnswers) {
  const std::map<std::string, Answer> answers = {
      {"runs", Answer::yes}, {"fails", Answer::no}, {"unknown", Answer::unknown}};
  std::size_t checked = 0;
  for (const char* const cases : {"packages.tsv", "packages-held-out.tsv"}) {
    for (const std::vector<std::string>& row : case_rows(cases)) {
      if (row[0].starts_with('#') || row[0] == "from") continue;
      const binary::Inventory inventory =
          recorded_inventory(row[1] + "-" + row[2].substr(0, row[2].find(' ')));
      const commands::CheckResult result = commands::check_inventory(inventory, on(row[3]));
      EXPECT_EQ(result.answer, answers.at(row[4])) << text_of(result);
      EXPECT_LE(text::lines(text_of(result)).size(), 24U);
      ++checked;
    }
  }
  EXPECT_GT(checked, 180U);
}

TEST(MainCode, KernelsForOtherGenerationsAreGapsThatAreNamed) {
  const std::string wheel =
      zip_of({{"p/a.so", library_of(general_fatbin())}, {"p/hopper.so", library_of(cubins_for("90a"))}});
  for (const char* gpu : {"A100", "RTX 5090"}) {
    const commands::CheckResult result = commands::check_bytes(wheel, "file", on(gpu));
    EXPECT_EQ(verdict_of(result), "native");
    EXPECT_THAT(text_of(result), HasSubstr("for other GPUs: hopper.so (sm_90a: k)"));
    EXPECT_EQ(commands::to_json(result)["gpus"][0]["gaps"][0]["file"], "p/hopper.so");
  }
  EXPECT_EQ(verdict_of(library_of(general_fatbin() + cubins_for("90")), on("A100")), "native");
  EXPECT_EQ(verdict_of(library_of(general_fatbin() + cubins_for("80") + cubins_for("90")), on("H100")),
            "native");

  commands::CheckOptions strict = on("A100");
  strict.strict = true;
  EXPECT_EQ(verdict_of(wheel, strict), "partial");
  strict.ignore = {"hopper*"};
  EXPECT_EQ(verdict_of(wheel, strict), "native");
}

TEST(MainCode, AKernelIsNamedInALibraryTooLargeToOpen) {
  const std::string filler(binary::kAlwaysOpenedBytes, '\0');
  for (const char* mode : {"--compress-mode=none", "--compress-mode=speed", "--compress-mode=size"}) {
    const std::string hopper = real_fatbin("cubin:90a@13.0", {"--compress-all", mode});
    const std::string library = library_of(general_fatbin().append(hopper).append(filler));
    EXPECT_EQ(commands::check_bytes(library, "file", on("A100")).gpus[0].gaps.at(0).kernel, "k") << mode;
  }
}

TEST(MainCode, TrueFailuresStayFailures) {
  const std::string general = library_of(general_fatbin());
  const std::string ampere = library_of(cubins_for("80"));
  // One object was built with other flags, whichever of the two was meant.
  EXPECT_EQ(verdict_of(library_of(cubins_for("80") + general_fatbin()), on("H100")), "partial");
  EXPECT_EQ(verdict_of(library_of(cubins_for("80") + repeated(general_fatbin(), 8)), on("H100")), "partial");
  EXPECT_EQ(verdict_of(library_of(repeated(cubins_for("80"), 3) + general_fatbin()), on("T4")), "partial");
  EXPECT_EQ(verdict_of(library_of(cubins_for("80") + cubins_for("90")), on("H100")), "partial");
  EXPECT_EQ(verdict_of(library_of(cubins_for("80") + cubins_for("90")), on("A100")), "partial");
  const std::string embedded = elf_library({{".rodata", cubins_for("80")}});
  EXPECT_EQ(wheel_verdict({{"p/_C.so", embedded}, {"p/libhelper.so", general}}, "H100"), "partial");
  // The main library lacks the GPU, and one beside it has it.
  EXPECT_EQ(wheel_verdict({{"p/_C.so", ampere}, {"p/libcublas.so.13", general}}, "H100"), "no-image");
  EXPECT_EQ(wheel_verdict({{"p/_C.so", ampere}, {"p/libhelper.so", general}}, "H100"), "partial");
  EXPECT_EQ(
      wheel_verdict({{"p/_C.so", library_of(cubins_for("90a"))}, {"p.libs/libhelper.so", general}}, "B200"),
      "partial");
}

TEST(MainCode, VendorLibrariesCountOnlyAlone) {
  const std::string ampere = library_of(cubins_for("80"));
  EXPECT_EQ(
      wheel_verdict({{"p/_C.so", library_of(general_fatbin())}, {"p/libcusparseLt-29.so.0", ampere}}, "H100"),
      "native");
  EXPECT_EQ(wheel_verdict({{"p/libcusparseLt.so.0", ampere}}, "H100"), "no-image");
  EXPECT_EQ(wheel_verdict({{"p/libcupti.so.13", library_of(general_fatbin())}}, "H100"), "unknown");
}

/// As libcudnn_cnn of cuDNN 9.19 is, which works on an H200.
TEST(MainCode, AVendorLibraryFallsBackOnItsGeneralKernels) {
  const std::string library = library_of(repeated(cubins_for("75"), 2) + general_fatbin());
  EXPECT_EQ(wheel_verdict({{"libcudnn_cnn.so.9", library}}, "H100"), "native");
  EXPECT_EQ(wheel_verdict({{"libmine.so", library}}, "H100"), "partial");
  const std::string newer_ptx = library_of(general_fatbin() + real_fatbin("ptx:75@9.4"));
  EXPECT_EQ(wheel_verdict({{"libcudnn_graph.so.9", newer_ptx}}, "T4", "13.0"), "native");
  EXPECT_EQ(wheel_verdict({{"libmine.so", newer_ptx}}, "T4", "13.0"), "partial");
}

TEST(MainCode, OneAlternativeThatLoadsIsEnough) {
  const NamedBytes by_release = {{"p/libk_cuda118.so", library_of(real_fatbin("cubin:80@11.8"))},
                                 {"p/libk_cuda130.so", library_of(cubins_for("80 120"))}};
  EXPECT_EQ(wheel_verdict(by_release, "RTX 5090"), "native");
  EXPECT_EQ(wheel_verdict(by_release, "A100", "12.2"), "native");
  EXPECT_EQ(wheel_verdict(by_release, "H100"), "no-image");
  const NamedBytes by_target = {{"p/sm80/k.so", library_of(cubins_for("80"))},
                                {"p/sm90/k.so", library_of(cubins_for("90"))}};
  EXPECT_EQ(wheel_verdict(by_target, "H100"), "native");
  EXPECT_EQ(wheel_verdict(by_target, "B200"), "no-image");
  const NamedBytes stand_alone = {{"a.cubin", real_cubin("13.0", "sm_80")},
                                  {"b.cubin", real_cubin("13.0", "sm_90")}};
  EXPECT_EQ(wheel_verdict(stand_alone, "H100"), "native");
  EXPECT_EQ(wheel_verdict(stand_alone, "B200"), "no-image");
}

TEST(MainCode, AnOldDriverIsTheOnlyFaultOfAPackageThatHasTheGpu) {
  const std::string library = library_of(general_fatbin() + cubins_for("90a"));
  const commands::CheckResult result = commands::check_bytes(library, "file", on("A100", "12.8"));
  EXPECT_EQ(verdict_of(result), "driver-too-old");
  EXPECT_THAT(result.fixes, testing::ElementsAre(testing::StartsWith("Update the driver to 580.65.06")));
}

}  // namespace
}  // namespace gpuatlas::test
