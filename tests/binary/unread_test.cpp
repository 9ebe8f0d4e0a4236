#include <fmt/format.h>

#include "binary/checking.hpp"
#include "gpuatlas/os/file.hpp"

// What was not read or not understood is neither a yes nor a no.
namespace gpuatlas::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

commands::CheckResult folder_on_h100(const NamedBytes& files) {
  const Scratch scratch;
  write_all(scratch, "", files);
  return commands::check(scratch.path(), on("H100"));
}

TEST(Unread, WhatMayHoldCodeMakesTheVerdictUnknownAndIsNamed) {
  const std::string good = library_of(cubins_for("90"));
  const NamedBytes unreadable = {{"cut.so", good.substr(0, 999)},
                                 {"stopped.so", good.substr(0, 99) + std::string(good.size() - 99, '\0')},
                                 {"cut.tar.gz", tar_of({{"a.so", good}}, {"--gzip"}).substr(0, 300)},
                                 {"more.7z", std::string("7z\xbc\xaf\x27\x1c\0\4", 8)},
                                 {"thin.a", "!<thin>\n"},
                                 {"lfs.so", "version https://git-lfs.github.com/spec/v1\n"},
                                 {"scrambled.cubin", noise(999)},
                                 {"bzip2.zip", zip_of({{"a.so", good}}, "ZIP_BZIP2")},
                                 {"broken.ptx", ptx_module("8.0", "sm_80") + ".entry"}};
  for (const auto& file : unreadable) {
    const NamedBytes files = {{"good.so", good}, file};
    for (const commands::CheckResult& result :
         {folder_on_h100(files), commands::check_bytes(zip_of(files), "file", on("H100"))}) {
      EXPECT_EQ(result.answer, Answer::unknown) << file.first;
      EXPECT_THAT(text_of(result), HasSubstr(file.first));
    }
    EXPECT_EQ(folder_on_h100({file}).answer, Answer::unknown) << file.first;
    // It cannot mend a library that lacks the GPU, but it may be the main code beside kernels for another
    // one.
    EXPECT_EQ(folder_on_h100({{"old.so", library_of(cubins_for("80"))}, file}).answer, Answer::no)
        << file.first;
    EXPECT_EQ(folder_on_h100({{"new.so", library_of(cubins_for("100a"))}, file}).answer, Answer::unknown)
        << file.first;
  }
}

TEST(Unread, PlainlyIrrelevantDataChangesNothing) {
  const std::string table = filtered({"gzip"}, "Europe/Paris\t+1\n");
  const commands::CheckResult result =
      folder_on_h100({{"good.so", library_of(cubins_for("90"))},
                      {"zones.tab.gz", table},
                      {"zones.tar.gz", tar_of({{"Paris", noise(999)}}, {"--gzip"})},
                      {"cut.csv.gz", table.substr(0, 15)},
                      {"pkg/tests/data/corrupt.zip", "PK\3\4 and no more"},
                      {"libc.so", "GROUP ( libc.so.6 )"},
                      {"weights.bin", noise(9999)}});
  EXPECT_EQ(verdict_of(result), "native") << text_of(result);
}

TEST(Unread, ALongCommentInATarFileIsNoObstacle) {
  const std::string comment = "/*" + std::string(9 << 20, ' ') + "*/";
  EXPECT_EQ(
      verdict_of(tar_of({{"a.js", comment}, {"k.ptx", comment + ptx_module("8.0", "sm_80")}}), on("H100")),
      "jit");
}

TEST(Unread, CompressedMembersAndLinkedFoldersAreRead) {
  const std::string good = library_of(cubins_for("90"));
  const std::string old = library_of(cubins_for("80"));
  EXPECT_EQ(verdict_of(folder_on_h100({{"good.so", good}, {"old.so.gz", filtered({"gzip"}, old)}})),
            "partial");
  const Scratch scratch;
  write_all(scratch, "", {{"d/good.so", good}, {"e/old.so", old}});
  fs::create_directory_symlink("..", scratch.path() / "d/up");
  EXPECT_EQ(verdict_of(commands::check(scratch.path() / "d", on("H100"))), "native");
  fs::create_directory_symlink("../e", scratch.path() / "d/more");
  EXPECT_EQ(verdict_of(commands::check(scratch.path() / "d", on("H100"))), "partial");
}

TEST(Unread, AnEntryOfAnUnknownKindMayBeTheImage) {
  const FatbinEntry unknown{.kind = 0x400, .payload = noise(64)};
  const FatbinEntry ampere{.number = 80, .payload = real_cubin("13.0", "sm_80")};
  EXPECT_EQ(verdict_of(fatbin_of({ampere, unknown}), on("H100")), "unknown");
  EXPECT_EQ(verdict_of(fatbin_of({ampere, unknown}), on("A100")), "native");
}

std::string module_of(const std::string& target, const std::string& body) {
  return fmt::format(".version 8.8\n.target {}\n.address_size 64\n{}\n", target, body);
}

TEST(PtxContents, AFileIsJudgedByItsLinesWhereverItLies) {
  const NamedBytes files = {{"good.ptx", ptx_module("8.0", "sm_80")},
                            {"k.ptx", module_of("sm_90", ".entry k() { wgmma.fence.sync.aligned; ret; }")}};
  EXPECT_THAT(text_of(folder_on_h100(files)), HasSubstr("Line 4 (wgmma.fence.sync.aligned)"));
  EXPECT_EQ(verdict_of(tar_of(files, {"--gzip"}), on("H100")), "partial");
  const Outcome twice =
      gpuatlas({"check", "-", "--on", "H100"}, {.input = module_of("sm_80", ".entry k() {}\n.entry k() {}")});
  EXPECT_EQ(twice.exit_code, 2);
  EXPECT_THAT(twice.err, HasSubstr("standard input:5: 'k' is defined twice"));
}

TEST(PtxContents, StaticMemoryIsCountedAsPtxasCountsIt) {
  const auto array = [](const char* space, const char* name, int bytes) {
    return fmt::format("{} .align 4 .b8 {}[{}];", space, name, bytes);
  };
  const std::string use = " .reg .b32 r; mov.u32 r, s; st.shared.u32 [r], r; ";
  const std::vector<std::string> bodies = {
      ".entry k() {" + array(".shared", "s", 49152) + use + "}",
      ".entry k() {" + array(".shared", "s", 49156) + use + "}",
      ".entry k() {" + array(".shared", "s", 101376) + use + "}",
      ".entry k() {" + array(".shared", "s", 101380) + use + "}",
      ".entry k() {" + array(".shared", "s", 232452) + use + "}",
      array(".shared", "s", 240000) + ".entry k() { ret; }",
      array(".shared", "s", 240000) + ".entry k() {" + use + "}",
      ".entry a() {" + array(".shared", "s", 40000) + use + "} .entry b() {" + array(".shared", "s", 40000) +
          use + "}",
      ".func f() {" + array(".shared", "s", 40000) + use + "} .entry k() {" + array(".shared", "s", 40000) +
          use + "call f; }",
      array(".const", "c", 65536) + ".entry k() { ret; }",
      array(".const", "c", 40000) + array(".const", "d", 40000) + ".entry k() { ret; }"};
  for (const std::string& body : bodies) {
    const Scratch scratch;
    const std::string text = module_of("sm_80", body);
    const std::string file = scratch.write("k.ptx", text);
    const std::string library = library_of(fatbin_of({{.kind = 1, .number = 80, .payload = text + '\0'}}));
    for (const std::string gpu : {"sm_80", "sm_90a", "sm_120a"}) {
      const bool compiles =
          os::run_process({tool("13.0", "ptxas"), "-arch=" + gpu, file, "-o", scratch.path() / "k.cubin"})
              .ok();
      for (const std::string& input : {text, library, filtered({"gzip"}, library)})
        EXPECT_EQ(verdict_of(input, on(gpu)), compiles ? "jit" : "no-image") << gpu << ": " << body;
    }
  }
}

}  // namespace
}  // namespace gpuatlas::test
