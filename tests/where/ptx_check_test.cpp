#include "gpuatlas/advise/ptx_check.hpp"

#include <fmt/format.h>

#include <map>
#include <regex>

#include "gpuatlas/advise/directive_needs.hpp"
#include "gpuatlas/base/text.hpp"
#include "gpuatlas/os/file.hpp"
#include "gpuatlas/toolkit.hpp"
#include "gpuatlas/toolkit/ptxas.hpp"
#include "support/support.hpp"

namespace gpuatlas::test {
namespace {

using advise::PtxReport;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

PtxReport checked(std::string_view text, const advise::PtxCheckOptions& options = {}) {
  try {
    return advise::check_ptx(text, atlas::Atlas::shipped(), options);
  } catch (const ptx::SyntaxError& error) {
    throw BadInput(fmt::format("k.ptx:{}: {}", error.line(), error.what()), error.fix());
  }
}

/// The body begins on line 6.
std::string kernel_of(std::string_view body, std::string_view target = "sm_90a",
                      std::string_view version = "8.7") {
  return fmt::format(
      ".version {}\n.target {}\n.address_size 64\n.visible .entry k() {{\n.reg .b32 %r<9>; .reg .b64 %rd<9>; "
      ".reg .pred p;\n{}\n}}\n",
      version, target, body);
}

std::string with_header(const std::string& module, Target target, Version ptx) {
  const std::string versioned =
      std::regex_replace(module, std::regex(R"(\.version \S+)"), ".version " + to_string(ptx));
  return std::regex_replace(versioned, std::regex(R"(\.target sm_\w+)"), ".target " + to_string(target));
}

bool ptxas_takes(const std::string& module, Target target) {
  const std::string arch = "-arch=" + to_string(std::max(target, gpuatlas::target("sm_75")));
  const std::string link = text::contains(module, ".unified") ? "-c" : "-m64";
  return os::run_process({tool("13.5", "ptxas"), link, arch, "/dev/stdin", "-o", "/proc/self/fd/1"},
                         {.input = module})
      .ok();
}

/// ptxas takes the module with the header that the check finds, and with no lower target or version.
void expect_lowest_header(const std::string& module) {
  const PtxReport report = checked(module);
  EXPECT_THAT(report.errors, IsEmpty());
  EXPECT_THAT(report.open, IsEmpty());
  const Target lowest = report.min_target.value();
  EXPECT_TRUE(ptxas_takes(with_header(module, lowest, *report.min_ptx), lowest));
  Version before;
  for (const Toolkit& toolkit : kToolkits) before = toolkit.ptx < *report.min_ptx ? toolkit.ptx : before;
  EXPECT_FALSE(ptxas_takes(with_header(module, lowest, before), lowest)) << to_string(before);
  const auto place = std::find(report.offered.begin(), report.offered.end(), lowest);
  if (place != report.offered.begin()) {
    EXPECT_FALSE(ptxas_takes(with_header(module, place[-1], newest_toolkit().ptx), place[-1]))
        << to_string(place[-1]);
  }
}

TEST(PtxCheck, FindsTheLowestHeaderOfWhatCompilersWrite) {
  const Scratch scratch;
  const std::string source = scratch.write("k.cu", R"(
    #ifdef __clang__
    #define __global__ __attribute__((global))
    #define __device__ __attribute__((device))
    #define __shared__ __attribute__((shared))
    #endif
    struct Pair { float a; double b; };
    __device__ __attribute__((noinline)) Pair twice(Pair p) { return {p.a * 2, p.b / 3}; }
    __device__ __attribute__((noinline)) Pair same(Pair p) { return p; }
    __device__ Pair (*table[])(Pair) = {twice, same};
    __global__ void k(Pair* pairs, int n, unsigned short* out) {
      __shared__ int cache[64];
      int local[8];
      for (int i = 0; i < n; ++i) local[i & 7] = cache[i & 63] += i;
      pairs[local[n & 7]] = table[n & 1](pairs[1]);
      asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(*out) : "f"(pairs[2].a));
    })");
  const std::vector<std::vector<std::string>> commands = {
      {tool("13.0", "nvcc"), "-ptx", "-arch=sm_100a", "-lineinfo"},
      {tool("13.0", "nvcc"), "-ptx", "-arch=sm_90", "-G"},
      {"clang++", "-S", "-O2", "--cuda-device-only", "-nocudainc", "-nocudalib", "--cuda-gpu-arch=sm_86",
       "-Xclang", "-target-feature", "-Xclang", "+ptx75"}};
  for (std::vector<std::string> command : commands) {
    SCOPED_TRACE(command.back());
    command.insert(command.end(), {source, "-o", scratch.path() / "k.ptx"});
    const os::ProcessResult run = os::run_process(command);
    ASSERT_TRUE(run.ok()) << run.err;
    const std::string module = os::read_file(scratch.path() / "k.ptx");
    EXPECT_EQ(checked(module).min_target, target("sm_80"));
    expect_lowest_header(module);
  }
}

TEST(PtxCheck, NeedsOfDirectivesAreThoseOfPtxas) {
  const std::string file = ".file 1 \"a.cu\"\n";
  const std::string section = ".section .debug_str { ";
  const std::map<std::string_view, std::string> uses = {
      {".common", ".common .global .u32 x;"},
      {"unsized parameter", ".func f(.param .b8 a[]) { ret; }"},

      {".alias", ".visible .func f() { ret; } .visible .func g(); .alias g, f;"},
      {".noreturn", ".func f() .noreturn { trap; }"},
      {"mask of an address", ".global .u32 x; .global .u8 y[] = {0xFF(x), 0xFF00(generic(x) + 4)};"},
      {"label in a section", section + "s: .b8 0 }"},
      {"mask of a constant", ".global .u8 y[] = {0xFF(1000 + 1)};"},
      {"difference of labels", section + "a: .b32 b-a\nb: .b8 0 }"},
      {"negative number in a section", section + ".b8 -1 }"},
      {".explicitcluster", ".entry k() .explicitcluster { ret; }"},
      {".maxclusterrank", ".entry k() .maxclusterrank 8 { ret; }"},
      {".reqnctapercluster", ".entry k() .reqnctapercluster 2, 1 { ret; }"},
      {".unified", ".global .attribute(.unified(1, 2)) .u32 x;"},
      {"large parameters", ".entry k(.param .b8 a, .param .align 8 .b8 b[4345]) { ret; }"},
      {".b128", ".entry k() { .reg .b128 q; ret; }"},
      {"used_bytes_mask",
       ".entry k() { .reg .b64 a; .pragma \"used_bytes_mask 0xf\"; ld.global.b64 a, [a]; }"},
      {".abi_preserve", ".func f() .abi_preserve 8 { ret; }"},
      {".abi_preserve_control", ".func f() .abi_preserve_control 8 { ret; }"},
      {".blocksareclusters", ".entry k() .reqntid 32 .reqnctapercluster 2 .blocksareclusters { ret; }"},
      {"enable_smem_spilling", ".entry k() { .pragma \"enable_smem_spilling\"; ret; }"},
      {"frequency", ".entry k() { .pragma \"frequency 32\"; ret; }"},
      {".language", ".entry k() .language \"ptx\", 5 { ret; }"},
      {".loc_intermediate",
       file + ".file 2 \"b.ir\"\n.entry k() { .loc 1 1 1\n.loc_intermediate 2 1 1\nret; }"},
      {".minperctamemory", ".entry k() .minperctamemory 2048 { ret; }"},
      {".nv_intermediate_source_section",
       file + ".nv_intermediate_source_section { .code_block { .ir_name: \"TileIR\"\n.sourceFileName: "
              "1\n.source_begin\n} x {\n.source_end\n} }"},
  };
  for (const advise::DirectiveNeed& need : advise::kDirectiveNeeds) {
    SCOPED_TRACE(need.name);
    // Those that depend on the release are tested below.
    if (need.ptx == Version{}) continue;
    expect_lowest_header(".version 9.4\n.target sm_90\n.address_size 64\n" + uses.at(need.name) + "\n");
  }
}

TEST(PtxCheck, KnowsWhatDependsOnTheRelease) {
  const std::string narrow = ".version 7.0\n.target sm_80\n.address_size 32\n.entry k() { ret; }\n";
  const std::string accented = kernel_of("ret; // caf\xC3\xA9", "sm_80", "7.0");
  for (const std::string release : {"12.0", "12.1", "12.6", "12.8", "13.0", "13.1"}) {
    for (const std::string& module : {narrow, accented}) {
      const os::ProcessResult run =
          os::run_process({tool(release, "ptxas"), module == narrow ? "-m32" : "-m64", "-arch=sm_80",
                           "/dev/stdin", "-o", "/proc/self/fd/1"},
                          {.input = module});
      EXPECT_EQ(checked(module, {.toolkit = parse_version(release)}).errors.empty(), run.ok())
          << release << module;
    }
  }
}

TEST(PtxCheck, ListsEachLineThatBlocksAGpu) {
  const std::string module = kernel_of(
      "wgmma.fence.sync.aligned;\nelect.sync %r1|p, -1;\nadd.s32 %r1, %r2, 1;\nwgmma.fence.sync.aligned;");
  const PtxReport report = checked(module, {.gpus = {target("sm_90a"), target("sm_120a"), target("sm_80")}});
  EXPECT_THAT(report.reaches, ElementsAre(target("sm_90")));
  EXPECT_THAT(report.gpus[0].blockers, IsEmpty());
  ASSERT_EQ(report.gpus[1].blockers.size(), 2U);
  EXPECT_THAT(report.gpus[1].blockers[0].lines, ElementsAre(2));
  EXPECT_THAT(report.gpus[1].blockers[1].lines, ElementsAre(6, 9));
  EXPECT_THAT(report.gpus[2].blockers.at(2).lines, ElementsAre(7));
  EXPECT_EQ(checked(kernel_of("add.s32 %r1, %r2, 1;"), {.gpus = {target("sm_86")}}).gpus[0].retarget,
            target("sm_86"));
}

TEST(PtxCheck, FindsWhatItsOwnHeaderRefuses) {
  EXPECT_EQ(checked(kernel_of("wgmma.fence.sync.aligned;", "sm_90")).errors.at(0).reason, "needs sm_90a");
  EXPECT_EQ(checked(kernel_of("elect.sync %r1|p, -1;", "sm_90", "7.8")).errors.at(0).reason,
            "needs .version 8.0");
  EXPECT_THAT(checked(kernel_of("ret;", "sm_100", "8.0")).errors.at(0).lines, ElementsAre(1));
  EXPECT_THAT(checked(kernel_of("shfl.up.b32 %r1, %r2, 1, 0;", "sm_60", "6.0")).errors, IsEmpty());
  EXPECT_THAT(checked(kernel_of("ret;", "sm_135a", "9.9")).open.at(0).lines, ElementsAre(2));
  EXPECT_THAT(checked(kernel_of("novel.op %r1;", "sm_100", "12.0")).open.at(0).lines, ElementsAre(6));
}

TEST(PtxCheck, KeepsConstantsAndScopesApart) {
  EXPECT_THROW(
      checked(kernel_of("setmaxnreg.inc.sync.aligned.u32 232;\nsetmaxnreg.inc.sync.aligned.u32 233;")),
      BadInput);
  EXPECT_NO_THROW(checked(kernel_of(
      "not.b32 %r1, %r1; { .reg .b64 %r1; not.b64 %r1, %r1; not.b32 %r2, %r2; } not.b32 %r1, %r1;")));
  EXPECT_NO_THROW(
      checked(kernel_of("{ .reg .b64 %r<2>; not.b32 %r2, %r2; not.b64 %r1, %r1; } not.b32 %r1, %r1;")));
  EXPECT_NO_THROW(checked(kernel_of("{ bra out; { again: @p bra again; } again: } out: ret;")));
}

TEST(PtxCheck, BrokenPtxGetsFileLineAndCause) {
  const std::pair<std::string, std::string_view> cases[] = {
      {kernel_of("ret;\nadd.s32 %r1, %r2, %r9;"), "k.ptx:7: '%r9' is not declared"},
      {kernel_of("add.s32 %r1, %r2, 1\nret;"), "k.ptx:6: expected ';'"},
      {kernel_of("/*\n*/ add.s32 %r1, %rd2, 1;"), "k.ptx:7: operand 2 of add.s32"},
      {kernel_of("fma.f32 %r1, %r1, %r1, %r1;"), "k.ptx:6: fma.f32 needs a rounding mode"},
      {kernel_of("bra inner;\n{ inner: ret; }"), "k.ptx:6: there is no label 'inner'"},
      {kernel_of("a: a: ret;"), "k.ptx:6: 'a' is declared twice"},
      {kernel_of("{ ret;"), "the block that opens on line 4"},
      {kernel_of("/* ret;"), "k.ptx:6: the closing '*/' is missing"},
      {kernel_of("caf\xC3\xA9: ret;"), "k.ptx:6: PTX is plain ASCII"},
      {kernel_of("mov.b32 %r1, 1/0;"), "k.ptx:6: a constant is divided by zero"},
      {kernel_of(".reg .bf16 x;"), "k.ptx:6: a variable cannot be declared as '.bf16'"},
      {kernel_of("ret;", "sm_80a"), "k.ptx:2: there is no sm_80a"},
      {kernel_of("tcgen05.shift.cta_group::1.down [%r1];\ntcgen05.shift.cta_group::2.down [%r1];", "sm_100a"),
       "k.ptx:7: one function uses both"},
      {"\n.target sm_80\n", "k.ptx:2: expected the .version"},
  };
  static const toolkit::Ptxas ptxas = toolkit::open_ptxas(tool("13.5", "ptxas"));
  for (const auto& [module, cause] : cases) {
    const std::string& text = module;
    EXPECT_THAT([&] { checked(text); }, testing::ThrowsMessage<BadInput>(HasSubstr(cause)));
    const Target arch = text.find("sm_100a") == std::string::npos ? target("sm_90a") : target("sm_100a");
    EXPECT_FALSE(toolkit::compile(ptxas, module, arch, toolkit::Stage::kCompile).ok) << cause;
  }
}

TEST(PtxCheck, RefusesNestingPastItsLimits) {
  EXPECT_THROW(checked(kernel_of(std::string(100'000, '{'))), BadInput);
  EXPECT_THROW(checked(kernel_of("mov.b32 %r1, " + std::string(100'000, '('))), BadInput);
}

TEST(CheckCommand, JudgesAPtxFileByItsLines) {
  const Scratch scratch;
  const auto check = [&](const std::string& module, const std::string& gpu) {
    return gpuatlas({"check", scratch.write("k.ptx", module), "--on", gpu, "--driver", "13.0", "--json"});
  };
  const std::string fence = "wgmma.fence.sync.aligned;";
  const Outcome saved =
      check("\xEF\xBB\xBF" + std::regex_replace(kernel_of(fence), std::regex("\n"), "\r\n") + '\0', "H100");
  EXPECT_EQ(saved.exit_code, 0);
  EXPECT_EQ(saved.json()["ptx"]["min_ptx"], "8.0");
  const Outcome refused = check(kernel_of(fence, "sm_90"), "H100");
  EXPECT_EQ(refused.exit_code, 1);
  EXPECT_EQ(refused.json()["verdict"], "no-image");
  EXPECT_THAT(check(kernel_of(fence), "B200").json()["reasons"].dump(), HasSubstr("Line 6"));
  const Outcome broken = check(kernel_of("add.s32 %r1;"), "H100");
  EXPECT_EQ(broken.exit_code, 2);
  EXPECT_THAT(broken.err + broken.out, HasSubstr("k.ptx:6:"));
}

}  // namespace
}  // namespace gpuatlas::test
