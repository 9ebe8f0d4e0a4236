#include <fmt/format.h>

#include "binary/checking.hpp"
#include "gpuatlas/os/file.hpp"

// The forms in which people ship GPU code.
namespace gpuatlas::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

NamedBytes hopper_files() {
  return {{"usr/lib/libnorm.so", library_of(cubins_for("90"))}, {"usr/share/a.txt", "text"}};
}

/// As a file and through a pipe that is too long to be held, it loads on an H100 and not on an A100.
void expect_hopper_only(const std::string& bytes, const std::string& what) {
  EXPECT_EQ(verdict_of(bytes, on("H100")), "native") << what;
  EXPECT_EQ(verdict_of(bytes, on("A100")), "no-image") << what;
  const Scratch scratch;
  const os::ProcessResult piped = os::run_process({"sh", "-c", R"(cat "$0" | "$1" check - --on H100)",
                                                   scratch.write("file", bytes), build_dir() / "gpuatlas"});
  EXPECT_EQ(piped.exit_code, 0) << what << ": " << piped.out << piped.err;
}

TEST(Shipped, TarWithAnyCompression) {
  const std::string tar = tar_of(hopper_files());
  expect_hopper_only(tar, "tar");
  for (const std::vector<std::string>& command :
       {std::vector<std::string>{"gzip"}, {"bzip2", "-1"}, {"xz"}, {"xz", "--format=lzma"}, {"zstd"}}) {
    expect_hopper_only(filtered(command, tar), command[0]);
    expect_hopper_only(filtered(command, hopper_files()[0].second), command[0] + " of a library");
  }
}

TEST(Shipped, ALargeLibraryIsReadInOnePass) {
  const std::string filler = noise(5 << 20) + std::string(70 << 20, 'x');
  const std::string library = elf_library({{".nv_fatbin", cubins_for("90")}, {".rodata", filler}});
  const NamedBytes members = {{"a.so", library}};
  expect_hopper_only(library, "library");
  expect_hopper_only(filtered({"zstd", "-1"}, library), "library.zst");
  expect_hopper_only(tar_of(members, {"--zstd"}), "tar.zst");
  expect_hopper_only(zip_of(members), "zip");
  EXPECT_THROW(verdict_of(filtered({"zstd", "-1"}, library.substr(0, library.size() - 9)), on("H100")),
               BadInput);
}

TEST(Shipped, SectionNamesFarBeforeTheirTableAreKeptInPassing) {
  // As lld leaves a library with many symbols.
  std::string library = library_of(cubins_for("90"));
  const std::uint64_t table = Bytes(library).u64(40);
  const std::uint64_t symbols = 3 * binary::Region::kMostHeld;
  library = with_number(library.insert(table, symbols, 'x'), 40, table + symbols);
  EXPECT_EQ(verdict_of(tar_of({{"a.so", library}}, {"--zstd"}), on("H100")), "native");
}

TEST(Shipped, AZipAfterAPrefixInATarOrWrittenToAPipe) {
  const std::string zip = zip_of(hopper_files());
  expect_hopper_only("#!/usr/bin/env python3\n" + zip, "pyz");
  expect_hopper_only(tar_of({{"p.whl", zip}}, {"--gzip"}), "wheel in a tar");
  constexpr const char* kScript = R"(
import sys, types, zipfile
pipe = types.SimpleNamespace(write=sys.stdout.buffer.write, flush=sys.stdout.buffer.flush)
with zipfile.ZipFile(pipe, "w", zipfile.ZIP_DEFLATED) as out:
    out.writestr("empty", "")
    with out.open("a.so", "w", force_zip64=True) as member:
        member.write(sys.stdin.buffer.read())
    out.writestr("last", "text")
)";
  expect_hopper_only(tar_of({{"p.whl", filtered({"python3", "-c", kScript}, hopper_files()[0].second)}}),
                     "sizes after data");
}

TEST(Shipped, CondaDebAndRpmWithTheirNames) {
  const Scratch scratch;
  const std::string conda =
      zip_of({{"metadata.json", "{}"},
              {"pkg-norm.tar.zst", tar_of(hopper_files(), {"--zstd"})},
              {"info-norm.tar.zst",
               tar_of({{"info/index.json", R"({"name": "lib-norm", "version": "1.2"})"}}, {"--zstd"})}},
             "ZIP_STORED");
  write_all(scratch, "root/", hopper_files());
  const std::string folder = scratch.path();
  const std::string spec =
      scratch.write("norm.spec", fmt::format("Name: lib-norm\nVersion: 1.2\nRelease: 1\nSummary: s\nLicense: "
                                             "MIT\nAutoReqProv: no\n%description\nd\n"
                                             "%install\ncp -r {}/root/usr %{{buildroot}}\n%files\n/usr\n",
                                             folder));
  output_of({"rpmbuild", "-bb", "--define=_topdir " + folder, "--define=_rpmfilename norm.rpm",
             "--define=__os_install_post %{nil}", "--define=_build_id_links none",
             "--define=_dbpath " + folder, spec});
  scratch.write("root/DEBIAN/control",
                "Package: lib-norm\nVersion: 1.2\nArchitecture: all\nMaintainer: m\nDescription: d\n");
  output_of({"dpkg-deb", "-b", folder + "/root", folder + "/norm.deb"});
  for (const std::string& bytes :
       {conda, os::read_file(folder + "/norm.deb"), os::read_file(folder + "/RPMS/norm.rpm")}) {
    const binary::Inventory inventory = binary::inspect_bytes(bytes, "file");
    expect_hopper_only(bytes, std::string(format_name(inventory.format)));
    EXPECT_EQ(inventory.files.at(0).path, "usr/lib/libnorm.so");
    const binary::Package& package = inventory.packages.at(inventory.files[0].package.value());
    EXPECT_EQ(package.name, "lib-norm");
    EXPECT_THAT(package.version, testing::StartsWith("1.2"));
  }
}

TEST(Shipped, AContainerImageIsWhatItsLastLayerLeaves) {
  const std::string old = library_of(cubins_for("75"));
  const NamedBytes blobs = {
      {"blobs/sha256/b",
       tar_of({{"app/replaced.so", old}, {"app/deleted.so", old}, {"cache/a.so", old}}, {"--gzip"})},
      {"blobs/sha256/a", tar_of({{"app/replaced.so", library_of(cubins_for("90"))},
                                 {"app/.wh.deleted.so", ""},
                                 {"cache/.wh..wh..opq", ""}})},
      {"blobs/sha256/empty", filtered({"gzip"}, std::string(1024, '\0'))}};
  NamedBytes docker = blobs;
  docker.emplace_back("manifest.json",
                      R"([{"Layers": ["blobs/sha256/b", "blobs/sha256/empty", "blobs/sha256/a"]}])");
  NamedBytes oci = blobs;
  oci.emplace_back("index.json", R"({"manifests": [{"digest": "sha256:m"}]})");
  oci.emplace_back("blobs/sha256/m", R"({"layers": [{"digest": "sha256:b"}, {"digest": "sha256:a"}]})");
  for (const NamedBytes& image : {docker, oci}) {
    expect_hopper_only(tar_of(image), image.back().first);
    EXPECT_EQ(image_counts(tar_of(image)), (ImageCounts{{"cubin sm_90", 1}}));
  }
  docker.back().second = R"([{"Layers": ["blobs/sha256/a", "blobs/sha256/absent"]}])";
  EXPECT_EQ(verdict_of(tar_of(docker), on("H100")), "unknown");
}

TEST(Shipped, TheLibrariesThatAProgramLinksAreFoundByTheLoadersRules) {
  const Scratch scratch;
  const std::string folder = scratch.path();
  const auto link = [&](const std::string& output, const std::string& source,
                        std::vector<std::string> options) {
    scratch.write(output, "");
    options.insert(options.begin(), {"gcc", "-fPIC", "-Wl,--no-as-needed,--allow-shlib-undefined",
                                     scratch.write("s.c", source), "-o", folder + "/" + output});
    output_of(options);
  };
  const auto kernels = [&](const std::string& images) {
    return fmt::format(R"(asm(".section .nv_fatbin,\"a\"\n.incbin \"{}\"\n.text");)",
                       scratch.write("k.fatbin", real_fatbin(images)));
  };
  link("lib/libcudart.so.13", "", {"-shared", "-Wl,-soname,libcudart.so.13"});
  link("lib/libnorm.so", kernels("cubin:90@12.4"), {"-shared", folder + "/lib/libcudart.so.13"});
  link("other/libnorm.so", kernels("cubin:80@12.4"), {"-shared"});
  link("lib/libmiddle.so", "", {"-shared", "-L" + folder + "/lib", "-lnorm"});
  const std::string main = "int main() {}";
  link("bin/rpath", main,
       {"-L" + folder + "/lib", "-lmiddle", "-Wl,--disable-new-dtags,-rpath,$ORIGIN/../lib"});
  link("bin/runpath", main,
       {"-L" + folder + "/lib", "-lmiddle", "-Wl,--enable-new-dtags,-rpath,${ORIGIN}/../lib"});
  const auto run = [&](const std::string& program, const std::string& library_path,
                       const std::string& driver) {
    return gpuatlas({"check", folder + "/bin/" + program, "--on", "H100", "--driver", driver},
                    {.environment = {"LD_LIBRARY_PATH=" + folder + library_path}});
  };
  // DT_RPATH serves the libraries that follow, and comes before LD_LIBRARY_PATH. DT_RUNPATH does neither.
  EXPECT_EQ(run("rpath", "/other", "13.0").exit_code, 0);
  EXPECT_EQ(run("runpath", "/other", "13.0").exit_code, 1);
  const Outcome missing = run("runpath", "/none", "13.0");
  EXPECT_EQ(missing.exit_code, 3);
  EXPECT_THAT(missing.out, HasSubstr("libnorm.so was not read"));
  EXPECT_THAT(run("rpath", "/none", "12.8").out, HasSubstr("links the runtime of CUDA 13"));
}

TEST(Shipped, PtxKeptAsAString) {
  const auto holding = [](const std::string& strings) {
    return elf_library({{".rodata", noise(99) + strings + '\0'}});
  };
  const std::string module = ptx_module("8.0", "sm_80");
  EXPECT_EQ(verdict_of(holding(module), on("H100")), "jit");
  EXPECT_EQ(verdict_of(holding(module), on("T4")), "no-image");
  EXPECT_EQ(image_counts(holding(module + module + "a {} string")), (ImageCounts{{"ptx sm_80", 2}}));
  EXPECT_EQ(image_counts(holding(".version %d.%d\n.target %s\n.entry k() {}")), ImageCounts{});
  EXPECT_EQ(verdict_of(holding(".version 8.0\n.target sm_80\n.entry %s() { $BODY }"), on("H100")), "unknown");
}

TEST(Shipped, TileIrIsCompiledByADriverOfItsRelease) {
  const Scratch scratch;
  const std::string bytecode = std::string("\177TileIR\0\x0d\x05\0\0", 12) + std::string(20, '\0');
  const std::string out = scratch.path() / "t.fatbin";
  output_of({tool("13.5", "fatbinary"), "-64", "--create=" + out,
             "--image3=kind=tileir,sm=90,file=" + scratch.write("t.tilebc", bytecode)});
  const std::string fatbin = os::read_file(out);
  EXPECT_EQ(image_counts(fatbin), (ImageCounts{{"tile-ir sm_90", 1}}));
  EXPECT_EQ(verdict_of(fatbin, on("B200")), "jit");
  EXPECT_EQ(verdict_of(fatbin, on("B200", "13.0")), "driver-too-old");
  EXPECT_EQ(verdict_of(fatbin, on("T4")), "no-image");
  EXPECT_EQ(verdict_of(bytecode, on("B200")), "unknown");
}

std::string message_pack(const nlohmann::json& value) {
  const std::vector<std::uint8_t> bytes = nlohmann::json::to_msgpack(value);
  return {bytes.begin(), bytes.end()};
}

std::string kpack_for(const std::string& target) {
  const nlohmann::json entry = {{target, {{"ordinal", 0}, {"original_size", 48}}}};
  return "KPAK" + packed_numbers(std::uint32_t{1}, std::uint64_t{64}) + noise(48) +
         message_pack(
             {{"compression_scheme", "none"}, {"toc", {{"lib/libk.so#0", entry}, {"lib/libk.so#1", entry}}}});
}

TEST(Shipped, ASplitRocmLibraryIsJudgedByItsKpackArchives) {
  const std::string library = elf_library(
      {{".rocm_kpack_ref", message_pack({{"kernel_name", "lib/libk.so"},
                                         {"kpack_search_paths", {"../.kpack/k_@GFXARCH@.kpack"}}})}});
  const NamedBytes files = {{"lib/libk.so", library},
                            {".kpack/k_gfx942.kpack", kpack_for("gfx942")},
                            {".kpack/k_gfx1100.kpack", kpack_for("gfx1100")}};
  const Scratch scratch;
  write_all(scratch, "", files);
  const fs::path wheel = scratch.write("wheels/.w.whl", zip_of(files));
  for (const fs::path& input : {scratch.path() / "lib/libk.so", wheel, scratch.path()}) {
    EXPECT_EQ(verdict_of(commands::check(input, on("MI300X,RX 7900 XTX"))), "native") << input;
    EXPECT_EQ(verdict_of(commands::check(input, on("MI250X"))), "no-image") << input;
  }
  const commands::CheckResult alone = commands::check_bytes(library, "file", on("MI300X"));
  EXPECT_EQ(verdict_of(alone), "unknown");
  EXPECT_THAT(text_of(alone), HasSubstr("k_*.kpack"));
}

TEST(Shipped, HipCompilesSpirvWhereNoCodeObjectFits) {
  const std::string bundle =
      bundle_of({{"hip-spirv64-amd-amdhsa--amdgcnspirv", "\x03\x02\x23\x07" + noise(60)}});
  EXPECT_EQ(verdict_of(bundle, on("MI300X")), "jit");
  EXPECT_EQ(verdict_of(bundle, on("H100")), "no-image");
  EXPECT_EQ(verdict_of(std::string("\x03\x02\x23\x07\0\0\1\0", 8) + noise(60), on("H100")), "unknown");
}

/// Version 1, as clang 22 writes it.
std::string offload_bitcode(const std::string& triple, const std::string& arch) {
  using u64 = std::uint64_t;
  const std::string strings = std::string("triple\0arch\0", 12) + triple + '\0' + arch + '\0';
  constexpr u64 kStrings = 104;
  const u64 image = kStrings + strings.size();
  return "\x10\xff\x10\xad" + packed_numbers(std::uint32_t{1}, image + 4, u64{32}, u64{40}) +
         packed_numbers(std::uint16_t{2}, std::uint16_t{1}, std::uint32_t{0}, u64{72}, u64{2}, image,
                        u64{4}) +
         packed_numbers(kStrings, kStrings + 12, kStrings + 7, kStrings + 13 + triple.size()) + strings +
         "BC\xc0\xde";
}

TEST(Shipped, OffloadBitcodeIsUnknownUntilItIsLinked) {
  const std::string object =
      elf_library({{".llvm.offloading", offload_bitcode("amdgcn-amd-amdhsa", "gfx942") +
                                            offload_bitcode("nvptx64-nvidia-cuda", "sm_80")}});
  EXPECT_EQ(image_counts(object), (ImageCounts{{"amdgpu gfx942", 1}, {"lto sm_80", 1}}));
  EXPECT_EQ(verdict_of(object, on("MI300X")), "unknown");
  EXPECT_EQ(verdict_of(object, on("H100")), "unknown");
  EXPECT_EQ(verdict_of(object, on("MI250X")), "no-image");
}

TEST(Shipped, OffloadBitcodeFromClang) {
  if (!fs::exists("/usr/lib/llvm-22/bin/llvm-offload-binary"))
    GTEST_SKIP() << "clang-22 and llvm-22, which write .llvm.offloading, are not installed";
  const Scratch scratch;
  const std::string out = scratch.path() / "k.o";
  output_of({"clang++-22", "-c", "-fopenmp", "-nogpulib", "-nogpuinc", "--offload-arch=gfx942,gfx90a", "-o",
             out, scratch.write("k.cpp", "void f(int* p) {\n#pragma omp target map(p[:1])\n*p = 1;\n}")});
  EXPECT_EQ(image_counts(os::read_file(out)), (ImageCounts{{"amdgpu gfx90a", 1}, {"amdgpu gfx942", 1}}));
  EXPECT_EQ(verdict_of(os::read_file(out), on("MI300X")), "unknown");
}

}  // namespace
}  // namespace gpuatlas::test
