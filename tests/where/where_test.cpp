#include "gpuatlas/advise/where.hpp"

#include <algorithm>

#include "gpuatlas/atlas/atlas.hpp"
#include "gpuatlas/base/text.hpp"
#include "gpuatlas/ptx/catalog.hpp"
#include "support/support.hpp"

namespace gpuatlas::test {
namespace {

using advise::WhereResult;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

WhereResult ask_where(std::string_view text, advise::WhereOptions options = {.toolkit = Version{13, 0}}) {
  static advise::Locator locator(atlas::Atlas::shipped());
  return locator.where(text, options);
}

TEST(Where, AgreesWithEveryRowFoundTheSlowWay) {
  for (const std::vector<std::string>& row : case_rows("ptx-forms.tsv")) {
    SCOPED_TRACE(row[0]);
    const WhereResult result = ask_where(row[0]);
    std::vector<Target> expected;
    for (const std::string_view name : text::split(row.size() > 2 ? std::string_view(row[2]) : "", ","))
      expected.push_back(*parse_target(name));
    std::sort(expected.begin(), expected.end());
    EXPECT_EQ(result.accepted, expected);
    EXPECT_THAT(result.possible, IsEmpty());
    EXPECT_EQ(result.toolkits.empty(), row[1] == "malformed");
    EXPECT_EQ(result.kind == WhereResult::kMalformed, row[1] == "malformed");
    for (const std::string& nearest : result.nearest)
      EXPECT_FALSE(ask_where(nearest).toolkits.empty()) << nearest;
    EXPECT_EQ(result.nearest.empty(), row[1] != "malformed");
  }
}

TEST(Where, ReadsCatalogFormsAsTheAtlasHasThem) {
  const atlas::Atlas& atlas = atlas::Atlas::shipped();
  const std::vector<ptx::Form> forms = ptx::catalog_forms();
  for (std::size_t i = 0; i < forms.size(); i += 7) {
    EXPECT_EQ(ask_where(forms[i].text, {}).accepted,
              atlas.targets_in(atlas.find(forms[i].text).value().releases.back().accepted))
        << forms[i].text;
  }
}

TEST(Where, TakesAnInstructionAsItStandsInCode) {
  const std::vector<Target> expected = ask_where("cvt.rn.satfinite.e4m3x2.f32 %rs1, %f1, %f2;").accepted;
  ASSERT_EQ(expected.front(), target("sm_89"));
  for (
      const std::string_view text : {
          "\t@!%p12 cvt.rn.satfinite.e4m3x2.f32 \t%rs1034, %r77, 0f00000000;  // pack\r\n",
          "cvt.satfinite.e4m3x2.rn.f32 d,a,b",
          "$L__BB0_3: cvt.rn.satfinite.e4m3x2.f32 %out, %hi, /* low */ %lo;",
          R"("cvt.rn.satfinite.e4m3x2.f32 %0, %1, %2;\n\t")",
          R"x(asm volatile("{ .reg .b16 lo;\n" "cvt.rn.satfinite.e4m3x2.f32 lo, %1, %2; mov.b16 %0, lo; }" : "=h"(d) : "f"(a), "f"(b));)x",
          "\xEF\xBB\xBF`cvt.rn.satfinite.e4m3x2.f32\xC2\xA0$0, $1, $2;`",
          "cvt.rn.satfinite.e4m3x2.f32",
          "CVT.RN.SATFINITE.E4M3X2.F32",
      }) {
    EXPECT_EQ(ask_where(text).accepted, expected) << text;
  }
}

TEST(Where, TellsSpecialRegistersFromTheUsersOwnNames) {
  EXPECT_EQ(ask_where("mov.u32 %0, %%cluster_ctarank;").accepted.front(), target("sm_90"));
  EXPECT_EQ(ask_where("cvt.u64.u32 %rd1, %clusterid.x;").accepted.front(), target("sm_90"));
  EXPECT_EQ(ask_where("mov.u32 %index, %start;").accepted.front(), target("sm_75"));
  EXPECT_THAT(ask_where("mov.u32 %0, %lane_id;").nearest, Contains("mov.u32 %0, %laneid;"));
}

TEST(Where, AnswersForAPrefix) {
  EXPECT_THAT(ask_where("wgmma").accepted, ElementsAre(target("sm_90a")));
  EXPECT_EQ(ask_where("wgmma").min_ptx, (Version{8, 0}));
  EXPECT_EQ(ask_where("wgmma.mma_async.sync.aligned.m64n256k16").kind, WhereResult::kPrefix);
  EXPECT_EQ(ask_where("tcgen").accepted, ask_where("tcgen05.").accepted);
  EXPECT_GT(ask_where("mma").groups.size(), 4U);
  EXPECT_EQ(ask_where("mma.block_scale").accepted.front(), target("sm_120f"));
}

TEST(Where, NamesTheMistake) {
  const std::pair<std::string_view, std::string_view> cases[] = {
      {"fma.f16", "needs a rounding mode: .rn"},
      {"fma.f16 %rs1, %rs2, %rs3, %rs4;", "needs a rounding mode: .rn"},
      {"ld.globl.f32 %f1, [%rd1];", "does not take .globl here; it takes .global"},
      {"add.s32 %r1, %r2;", "takes 3 operands, not 2"},
      {"add.s64 %rd1, %r2, %rd3;", "operand 2 of add.s64 must be a .b64 register"},
      {"setmaxnreg.dec.sync.aligned.u32 16;", "a multiple of 8 from 24 to 256"},
      {"ADD.S32 %r1, %r2, %r3;", "letter case"},
      {"add.ftz.ftz.f32 %f1, %f2, %f3;", ".ftz once too often"},
      {"ld.f32 %f1, [%rd1-4];", "[a+-4]"},
      {"@%r1 ret;", "is not a predicate"},
      {"frobnicate.u32 %r1;", "no instruction 'frobnicate'"},
  };
  for (const auto& [text, problem] : cases) {
    EXPECT_THAT(ask_where(text).problem, HasSubstr(problem));
    EXPECT_THAT(ask_where(text).accepted, IsEmpty()) << text;
  }
  EXPECT_EQ(ask_where("cvt.f16.f32 h, x").nearest.at(0), "cvt.rn.f16.f32 h, x;");
}

TEST(Where, SaysWhenOperandsLeaveTheAnswerOpen) {
  const std::string_view text = "tensormap.replace.tile.swizzle_mode.global.b1024.b32 [%0], %1;";
  EXPECT_EQ(ask_where(text).groups.size(), 2U);
  EXPECT_EQ(ask_where(text, {Version{13, 0}, target("sm_90a")}).answer, Answer::unknown);
  EXPECT_EQ(ask_where(text, {Version{13, 0}, target("sm_103a")}).answer, Answer::yes);
  EXPECT_EQ(ask_where(text, {Version{13, 0}, target("sm_80")}).answer, Answer::no);
}

TEST(Where, CannotTellForMistakesThatPtxasMayOverlook) {
  for (const std::string_view text :
       {"add.f32.pred %f1, %f2, %f3;", "trap.b2;", "atom.global.xor.b32 %r1, [%rd1], %r2, %r3;",
        "bar.sync 0x100000000;", "suld.b.1d.b64.trap {%rd1, %rd2}, [%rd3, {%r1}];",
        "cp.reduce.async.bulk.tensor.1d.global.shared::cta.add.bulk_group [%rd1, {%r1}], %r2;"}) {
    const WhereResult result = ask_where(text);
    EXPECT_EQ(result.answer, Answer::unknown) << text;
    EXPECT_THAT(result.notes, Contains(HasSubstr("overlooks"))) << text;
  }
  for (const std::string_view text :
       {"and.b32.pred %r1, %r2, %r3;", "testp.finite.normal.f32 %p1, %f1;", "ld.u32 %smid, [%rd1];",
        "add.s32 %r1+4, %r2, %r3;", "st.v2.b32 [%rd1], {%p1, %p2};", "add.f32.pred %f1, %f2;"}) {
    EXPECT_EQ(ask_where(text).kind, WhereResult::kMalformed) << text;
  }
}

TEST(Where, AMistakeThatOnlyOldReleasesOverlookIsAMistakeInNewOnes) {
  const std::string_view text = "vote.sync.pred %p1, %p2, %r1;";
  EXPECT_EQ(ask_where(text).kind, WhereResult::kMalformed);
  EXPECT_EQ(ask_where(text, {Version{12, 8}}).answer, Answer::unknown);
}

TEST(Where, CannotTellForOperandsThatOnlySomeFormsOrTargetsTake) {
  const char* const sparse =
      "mma.sp.sync.aligned.m16n8k64.row.col.f32.e4m3.e4m3.f32 {%f1, %f2, %f3, %f4}, {%r1, %r2, %r3, %r4}, "
      "{%r5, %r6, %r7, %r8}, {%f5, %f6, %f7, %f8}, %f9, 0;";
  for (const std::string_view text :
       {"cvt.ftz.f64.f32 %q1, %f1;", "discard.L2 [some_shared], 128;", "@%p1 setp.lt.s32 _|%p2, %r1, %r2;",
        "st.v2.b32 [%rd1], {%r1, %p1};", "mov.b64 %rd1, {%tid.x, 0};",
        "st.global.v4.b32 [%rd1], {0, 0, %r1, 0f3F800000};", sparse}) {
    const WhereResult result = ask_where(text);
    EXPECT_EQ(result.answer, Answer::unknown) << text;
    EXPECT_THAT(result.notes, testing::Not(IsEmpty())) << text;
  }
}

TEST(Where, AnOldReleaseTakesARegisterTypeThatItsLowestTargetLacks) {
  const WhereResult result = ask_where(".reg .f16x2 h; ld.global.b32 h, [%rd1];", {Version{11, 8}});
  EXPECT_THAT(result.accepted,
              testing::AllOf(Contains(target("sm_53")), testing::Not(Contains(target("sm_52")))));
}

TEST(Where, NeverSaysYesToWhatCrashesPtxas) {
  const WhereResult result = ask_where("atom.global.cas.b128 %q1, [%rd1], %q2, 0;");
  EXPECT_THAT(result.accepted, IsEmpty());
  EXPECT_THAT(result.faults, Contains(target("sm_90a")));
}

TEST(WhereCommand, ExitsByTheAnswerForTheGpu) {
  const Outcome yes = gpuatlas({"where", "wgmma", "--on", "H100", "--json"});
  EXPECT_EQ(yes.exit_code, 0);
  EXPECT_EQ(yes.json()["on"]["compile_for"], "sm_90a");
  EXPECT_EQ(yes.json()["min_ptx"], "8.0");
  EXPECT_EQ(gpuatlas({"where", "wgmma", "--on", "sm_90"}).exit_code, 0);
  EXPECT_EQ(gpuatlas({"where", "wgmma", "--on", "B200"}).exit_code, 1);
  EXPECT_EQ(gpuatlas({"where", "add.f32", "--on", "MI300X"}).exit_code, 1);
  EXPECT_EQ(gpuatlas({"where", "add.f32", "--on", "sm_135"}).exit_code, 0);
  EXPECT_EQ(gpuatlas({"where", "wgmma", "--on", "sm_135"}).exit_code, 3);
  EXPECT_THAT(gpuatlas({"where", "add.f32", "--on", "V100"}).out, HasSubstr("11.8 to 12.9"));
  EXPECT_EQ(gpuatlas({"where", "fma.f16"}).exit_code, 1);
  EXPECT_EQ(gpuatlas({"where", " "}).exit_code, 2);
  EXPECT_EQ(gpuatlas({"where", "add", "--toolkit", "11.2"}).exit_code, 3);
  EXPECT_EQ(gpuatlas({"where", "-"}, {.input = "trap;\n"}).exit_code, 0);
  EXPECT_EQ(gpuatlas({"where", "add.s32", "%r1,", "%r2,", "4"}).exit_code, 0);
}

}  // namespace
}  // namespace gpuatlas::test
