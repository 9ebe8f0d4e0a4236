#include <fmt/format.h>
#include <sys/stat.h>

#include "binary/builders.hpp"
#include "gpuatlas/binary/device_elf.hpp"
#include "gpuatlas/binary/signature.hpp"
#include "gpuatlas/os/file.hpp"

namespace gpuatlas::test {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;

binary::Image only_image(const std::string& bytes) {
  return binary::inspect_bytes(bytes, "file").files.at(0).containers.at(0).images.at(0);
}

TEST(Inspect, BareCubinsKeepTheirSuffixAndToolkit) {
  const NamedBytes builds = {{"11.8", "sm_86"},   {"12.4", "sm_90a"},  {"12.8", "sm_90"},
                             {"12.8", "sm_100a"}, {"12.9", "sm_100f"}, {"12.9", "sm_120"},
                             {"13.0", "sm_75"},   {"13.0", "sm_90a"},  {"13.0", "sm_103f"},
                             {"13.5", "sm_121a"}, {"13.5", "sm_100"},  {"13.5", "sm_120f"}};
  for (const auto& [release, target] : builds) {
    const std::string& cubin = real_cubin(release, target);
    // In the last two, which are too large to be opened, only the start of the frame is unpacked.
    const std::string filler(binary::kAlwaysOpenedBytes, 'x');
    for (const std::string& file :
         {cubin, zstd_of(cubin), filler + zstd_of(cubin), filler + zstd_of(cubin, false)}) {
      const binary::Image image = only_image(file);
      EXPECT_EQ(image.target_name(), target) << release;
      EXPECT_EQ(to_string(image.toolkit.value()), release) << target;
      EXPECT_EQ(image.unpacked_bytes, cubin.size());
    }
    EXPECT_THAT(only_image(cubin).kernels, ElementsAre("k"));
  }
}

TEST(Inspect, FatbinsInEveryPacking) {
  const std::pair<const char*, binary::Compression> modes[] = {{"none", binary::Compression::none},
                                                               {"speed", binary::Compression::lz4},
                                                               {"size", binary::Compression::zstd}};
  for (const auto& [mode, compression] : modes) {
    const std::string fatbin = real_fatbin("cubin:90a@13.0 cubin:100f@13.0 ptx:120@8.7",
                                           {"--compress-all", std::string("--compress-mode=") + mode});
    EXPECT_EQ(image_counts(fatbin),
              (ImageCounts{{"cubin sm_90a", 1}, {"cubin sm_100f", 1}, {"ptx sm_120", 1}}));
    EXPECT_EQ(only_image(fatbin).compression, compression);
    EXPECT_THAT(only_image(fatbin).kernels, ElementsAre("k"));
  }
}

TEST(Inspect, FindsContainersInAnySectionAndBareCubins) {
  const std::string fatbin = real_fatbin("cubin:80@13.0");
  const NamedBytes sections = {
      {".text", noise(1001) + fatbin.substr(0, 8) + noise(500) + "CCOB\177ELF\x28\xb5\x2f\xfd"},
      {".rodata", "__CLANG_OFFLOAD_BUNDLE__ is a string" + noise(77) + fatbin},
      {".nv_fatbin", fatbin + fatbin},
      {".ldata", zstd_of(real_cubin("13.0", "sm_100a")) + zstd_of(noise(99))},
      {".data", noise(3) + real_cubin("12.4", "sm_86")}};
  const ImageCounts expected{{"cubin sm_80", 3}, {"cubin sm_86", 1}, {"cubin sm_100a", 1}};
  for (const std::string& library : {elf_library(sections), pe_library(sections)}) {
    EXPECT_EQ(image_counts(library), expected);
    EXPECT_EQ(image_counts(zip_of({{"a", library}})), expected);
    const binary::Inventory inventory = binary::inspect_bytes(library, "file");
    const binary::Container& first = inventory.files.at(0).containers.at(0);
    EXPECT_EQ(first.section, ".rodata");
    EXPECT_EQ(library.substr(first.offset, first.bytes), fatbin);
    EXPECT_EQ(library.substr(first.images.at(0).offset, first.images.at(0).bytes),
              real_cubin("13.0", "sm_80"));
  }
}

TEST(Inspect, SignatureIsFoundAtEveryOffset) {
  for (const std::string magic :
       {"\x50\xed\x55\xba", "\x28\xb5\x2f\xfd", "\177ELF", "__CL", "CCOB", "\x10\xff\x10\xad", ".ver"}) {
    for (std::size_t at = 0; at + 4 <= 300; ++at) {
      const std::string bytes = std::string(300, '.').replace(at, 4, magic);
      EXPECT_EQ(binary::find_signature(bytes).value().offset, at);
      EXPECT_FALSE(binary::find_signature(std::string_view(bytes).substr(0, at + 3)));
    }
  }
}

TEST(Inspect, LargeLibraryReadsTheSameMappedOrPacked) {
  // Containers lie across the steps and the window of a packed read, and across the stretches of threads.
  const std::string fatbin = real_fatbin("cubin:80@13.0 ptx:80@8.0");
  std::string run;
  for (int i = 0; i < 2000; ++i) run += fatbin + std::string(1000 + i % 61, 'x');
  const std::string library =
      elf_library({{".a", run}, {".b", run + fatbin.substr(0, 99)}, {".c", fatbin.substr(99)}});
  const ImageCounts expected{{"cubin sm_80", 4001}, {"ptx sm_80", 4001}};
  EXPECT_EQ(image_counts(library), expected);
  EXPECT_EQ(image_counts(zip_of({{"a.so", library}})), expected);
}

TEST(Inspect, ZipVariantsAndNesting) {
  const NamedBytes members = {
      {"p/a.so", elf_library({{".nv_fatbin", real_fatbin("cubin:80@13.0")}})},
      {"p/empty.py", ""},
      {"p/k.ptx", "\xEF\xBB\xBF// c\r\n/* .target sm_50 */" + ptx_module("8.0", "sm_90a, debug")}};
  const ImageCounts expected{{"cubin sm_80", 1}, {"ptx sm_90a", 1}};
  EXPECT_EQ(image_counts(zip_of(members, "ZIP_STORED")), expected);
  EXPECT_EQ(image_counts(zip_of(members, "ZIP_DEFLATED", true)), expected);
  const binary::Inventory nested = binary::inspect_bytes(zip_of({{"in.whl", zip_of(members)}}), "file");
  EXPECT_EQ(image_counts(nested), expected);
  EXPECT_EQ(nested.files.at(0).path, "in.whl/p/a.so");
}

TEST(Inspect, StaticArchiveWithLongNamesAndOddSizes) {
  const Scratch scratch;
  const std::string archive = scratch.path() / "a.a";
  const std::string object = elf_library({{".odd", "x"}, {".nv_fatbin", real_fatbin("cubin:80@13.0")}});
  output_of({"ar", "rcS", archive, scratch.write("odd.txt", "abc"),
             scratch.write("a_name_longer_than_16.o", object)});
  const binary::Inventory inventory =
      binary::inspect_bytes(zip_of({{"a.a", os::read_file(archive)}}), "file");
  EXPECT_EQ(image_counts(inventory), (ImageCounts{{"cubin sm_80", 1}}));
  EXPECT_EQ(inventory.files.at(0).path, "a.a(a_name_longer_than_16.o)");
}

TEST(Inspect, FolderCountsEachFileOnceAndSurvivesOddEntries) {
  const Scratch scratch;
  const fs::path library =
      scratch.write("lib/z.so.1", elf_library({{".nv_fatbin", real_fatbin("cubin:80@13.0")}}));
  fs::create_symlink("z.so.1", scratch.path() / "lib/z.so");
  fs::create_symlink("nowhere", scratch.path() / "dangling");
  fs::create_directory_symlink(".", scratch.path() / "loop");
  ASSERT_EQ(::mkfifo((scratch.path() / "pipe").c_str(), 0600), 0);
  scratch.write("data.gz", "\x1f\x8b\x08 and so on");
  const binary::Inventory inventory = binary::inspect(scratch.path() / "");
  ASSERT_EQ(inventory.files.size(), 1U);
  EXPECT_EQ(inventory.files[0].path, "lib/z.so.1");
  ASSERT_EQ(inventory.unread.size(), 1U);
  EXPECT_EQ(inventory.unread[0].path, "data.gz");
}

TEST(Inspect, AmdCodeFromClang) {
  const Scratch scratch;
  const std::string source = scratch.write("k.hip", R"(
      struct dim3 { unsigned x, y, z; };
      extern "C" int hipLaunchKernel(const void*, dim3, dim3, void**, unsigned long, void*);
      extern "C" __attribute__((global)) void k(int* p) { *p = 1; })");
  const auto build = [&](const char* option) {
    const std::string out = scratch.path() / "k.o";
    output_of({"clang++", "-c", "-x", "hip", "-nogpulib", "-nogpuinc", option, "--offload-arch=gfx90a:xnack-",
               "--offload-arch=gfx1030", source, "-o", out});
    return os::read_file(out);
  };
  const ImageCounts expected{{"amdgpu gfx90a:xnack-", 1}, {"amdgpu gfx1030", 1}};
  const std::string object = build("-O1");
  EXPECT_EQ(image_counts(object), expected);
  EXPECT_EQ(image_counts(build("-fgpu-rdc")), expected);

  const binary::Container found = binary::inspect_bytes(object, "file").files.at(0).containers.at(0);
  for (const binary::Image& image : found.images) {
    EXPECT_THAT(image.kernels, ElementsAre("k"));
    EXPECT_EQ(only_image(object.substr(image.offset, image.bytes)).target, image.target);
  }
  for (const int version : {1, 2, 3}) {
    for (const bool zstd : {false, true}) {
      const std::string packed = packed_bundle_of(object.substr(found.offset, found.bytes), version, zstd);
      EXPECT_EQ(image_counts(packed), expected);
      const std::string padding(binary::kAlwaysOpenedBytes, '\0');
      EXPECT_EQ(image_counts(elf_library({{".hip_fatbin", fmt::format("{0}{1}{0}", packed, padding)}}))
                    .at("amdgpu gfx1030"),
                2);
    }
  }
}

TEST(Inspect, KernelCodeIsTheTextSection) {
  const std::string& cubin = real_cubin("13.0", "sm_90");
  const std::vector<binary::KernelCode> kernels = binary::kernel_code(cubin);
  ASSERT_EQ(kernels.size(), 1U);
  const Scratch scratch;
  EXPECT_THAT(output_of({"readelf", "-SW", scratch.write("k.cubin", cubin)}),
              testing::ContainsRegex(
                  fmt::format("text.k .* {:06x} {:06x}", kernels[0].offset, kernels[0].code.size())));
}

TEST(Inspect, CusparseHasTheRecordedImages) {
  const fs::path library = "/usr/local/cuda/lib64/libcusparse.so.12";
  std::error_code missing;
  if (fs::file_size(library, missing) != 162565256) GTEST_SKIP() << "cuSPARSE 12.6.3.3 is not installed";
  ImageCounts expected;
  for (const auto& row : recorded_rows("binaries.tsv")) expected[row[1] + " " + row[2]] = std::stoi(row[3]);
  EXPECT_EQ(image_counts(binary::inspect(library)), expected);
}

TEST(InspectCommand, PrintsBarsKernelsAndJson) {
  const std::string fatbin = real_fatbin("cubin:90a@13.0 ptx:90@8.0");
  EXPECT_THAT(gpuatlas({"inspect", "-"}, {.input = fatbin}).out,
              testing::ContainsRegex("cubin +sm_90a +1 .*█"));
  EXPECT_THAT(gpuatlas({"inspect", "-", "--kernels"}, {.input = fatbin}).out, HasSubstr("\n    k\n"));
  const nlohmann::json image = gpuatlas({"inspect", "-", "--json"}, {.input = fatbin}).json()["images"][0];
  EXPECT_EQ(image["kind"], "cubin");
  EXPECT_EQ(image["target"], "sm_90a");
  EXPECT_EQ(image["bytes"], real_cubin("13.0", "sm_90a").size());
}

TEST(InspectCommand, CountsTheBytesOfAPipeOnce) {
  const Scratch scratch;
  for (const std::uint64_t padding : {std::uint64_t{0}, 2 * binary::kAlwaysOpenedBytes}) {
    const std::string library =
        elf_library({{".nv_fatbin", real_fatbin("cubin:90@13.0")}, {".data", std::string(padding, 'x')}});
    const std::string printed = output_of({"sh", "-c", R"(cat "$0" | "$1" inspect - --json)",
                                           scratch.write("a.so", library), build_dir() / "gpuatlas"});
    EXPECT_EQ(nlohmann::json::parse(printed)["bytes"], library.size());
  }
}

TEST(InspectCommand, SaysWhenThereIsNoGpuCode) {
  const Outcome outcome = gpuatlas({"inspect", build_dir() / "gpuatlas"});
  EXPECT_EQ(outcome.exit_code, 0);
  EXPECT_THAT(outcome.out, HasSubstr("no GPU code"));
}

}  // namespace
}  // namespace gpuatlas::test
