#include <fmt/format.h>

#include <random>

#include "gpuatlas/sass/emitted.hpp"
#include "sass/tools.hpp"

namespace gpuatlas::test {
namespace {

using atlas::Lowering;

std::vector<std::string> names_in(const sass::Mapping& mapping) {
  std::vector<std::string> names;
  for (const auto& instruction : mapping.code.instructions)
    names.emplace_back(toolkit::SassText(instruction.text).name);
  return names;
}

std::vector<ptx::Form> catalog_sample(std::size_t count) {
  const std::vector<ptx::Form> all = ptx::catalog_forms();
  std::vector<ptx::Form> sample;
  std::sample(all.begin(), all.end(), std::back_inserter(sample), count, std::mt19937(7));
  return sample;
}

TEST(SassMap, TheHarnessLeavesNoTraceOnAnyArchitecture) {
  const std::vector<std::pair<std::string, std::vector<std::string>>> cases = {
      {"fma.rn.f32 %f1, %f2, %f3, %f4;", {"FFMA"}},
      {"setp.eq.f32 %p1, %f1, %f2;", {"FSETP"}},
      {"selp.b32 %r1, %r2, %r3, %p1;", {"SEL"}},
      {"ld.global.f32 %f1, [%rd1];", {"LDG"}},
      {"ld.volatile.shared.u32 %r1, [%r2];", {"LDS"}},
      {"st.shared.u32 [%r1+16], %r2;", {"STS"}},
      {"mov.u32 %r1, %tid.z;", {"S2R"}},
      {"mov.u32 %r1, %ctaid.z;", {"S2R"}},
      {"mov.b32 %r1, %r2;", {}},
      {"exit;", {"EXIT"}},
  };
  std::vector<ptx::Form> forms(cases.size());
  std::transform(cases.begin(), cases.end(), forms.begin(), [](const auto& c) { return ptx::Form{c.first}; });
  const sass::SassMap map = sass::map_forms(
      sass_tools(), forms, {target("sm_75"), target("sm_86"), target("sm_90"), target("sm_121")});
  for (std::size_t form = 0; form < forms.size(); ++form) {
    for (std::size_t column = 0; column < map.probe.targets.size(); ++column) {
      EXPECT_EQ(names_in(map.at(form, column)), cases[form].second)
          << forms[form].text << to_string(map.probe.targets[column]);
    }
  }
}

TEST(SassMap, TellsNativeFromEmulated) {
  const std::string fp8 =
      "mma.sync.aligned.m16n8k32.row.col.f32.e4m3.e4m3.f32 {%f1,%f2,%f3,%f4}, {%r1,%r2,%r3,%r4}, {%r5,%r6}, "
      "{%f5,%f6,%f7,%f8};";
  const std::string int4 =
      "mma.sync.aligned.m8n8k32.row.col.s32.s4.s4.s32 {%r1,%r2}, {%r3}, {%r4}, {%r5,%r6};";
  struct Case {
    std::string form;
    Lowering ada;
    Lowering hopper;
  };
  const std::vector<Case> cases = {
      {fp8, Lowering::kNative, Lowering::kNarrowerUnit},
      {int4, Lowering::kNative, Lowering::kNarrowerUnit},
      {"div.rn.f32 %f1, %f2, %f3;", Lowering::kCall, Lowering::kCall},
      {"mul.lo.u64 %rd1, %rd2, %rd3;", Lowering::kSequence, Lowering::kSequence},
      {"atom.shared.add.f32 %f1, [%r1], %f2;", Lowering::kSequence, Lowering::kSequence},
      {"atom.acq_rel.gpu.global.add.u32 %r1, [%rd1], %r2;", Lowering::kNative, Lowering::kNative},
      {"atom.global.cas.b32 %r1, [%rd1], %r2, %r3;", Lowering::kNative, Lowering::kNative},
      {"shfl.sync.bfly.b32 %r1, %r2, %r3, %r4, %r5;", Lowering::kNative, Lowering::kNative},
      {"addc.cc.u32 %r1, %r2, %r3;", Lowering::kNative, Lowering::kNative},
      {"mbarrier.test_wait.shared.b64 %p1, [%r1], %rd1;", Lowering::kSequence, Lowering::kNative},
  };
  std::vector<ptx::Form> forms(cases.size());
  std::transform(cases.begin(), cases.end(), forms.begin(), [](const Case& c) { return ptx::Form{c.form}; });
  const sass::SassMap map = sass::map_forms(sass_tools(), forms, {target("sm_89"), target("sm_90")});
  for (std::size_t form = 0; form < forms.size(); ++form) {
    EXPECT_EQ(map.at(form, 0).brief.value().lowering, cases[form].ada) << forms[form].text;
    EXPECT_EQ(map.at(form, 1).brief.value().lowering, cases[form].hopper) << forms[form].text;
  }
}

TEST(SassMap, AlmostEveryFormWithAResultHasCodeAndMatchesTheShippedSummary) {
  const std::vector<ptx::Form> forms = catalog_sample(500);
  const atlas::SassSummary& shipped = atlas::SassSummary::shipped();
  ASSERT_EQ(shipped.ptxas(), sass_tools().ptxas.version);
  for (const Target chip : {target("sm_90a"), target("sm_121a")}) {
    const std::vector<sass::Mapping> mappings = map_on(chip, forms);
    double producers = 0;
    double with_code = 0;
    std::size_t compared = 0;
    for (std::size_t i = 0; i < forms.size(); ++i) {
      const sass::Mapping& mapping = mappings[i];
      if (!mapping.brief && mapping.problem.empty()) continue;
      if (const auto stored = shipped.find(forms[i].text, chip)) {
        ++compared;
        const atlas::SassBrief& fresh = mapping.brief.value();
        EXPECT_EQ(stored->lowering, fresh.lowering) << forms[i].text;
        EXPECT_EQ(stored->mnemonics, fresh.mnemonics) << forms[i].text;
        // The length of a long emulation depends a little on what else is in the module.
        EXPECT_NEAR(stored->instructions, fresh.instructions, fresh.instructions < 30 ? 0 : 2)
            << forms[i].text;
      }
      const auto registers = sass::subject_of(forms[i]).registers;
      if (std::none_of(registers.begin(), registers.end(), [](const auto& reg) { return reg.written; }))
        continue;
      ++producers;
      with_code += mapping.code.instructions.empty() ? 0 : 1;
    }
    EXPECT_GT(compared, forms.size() / 2) << "rebuild it with `sass --write-summary`";
    EXPECT_GE(with_code / producers, 0.95) << to_string(chip);
  }
}

TEST(SassMap, AFormHasTheSameCodeAloneAsInABatch) {
  const std::vector<ptx::Form> forms = catalog_sample(120);
  const std::vector<sass::Mapping> batch = map_on(target("sm_100a"), forms);
  const auto listing = [](const sass::Mapping& mapping) {
    std::string all;
    for (const auto& line : mapping.code.instructions) all += line.text + line.word.hex() + "\n";
    return all;
  };
  for (std::size_t i = 0; i < forms.size(); i += 20) {
    EXPECT_EQ(listing(map_on(target("sm_100a"), {forms[i]})[0]), listing(batch[i])) << forms[i].text;
  }
}

TEST(SassKernels, OneThatFailsCostsNoOtherItsPlace) {
  std::vector<sass::Kernel> kernels(9, sass::write_kernel(sass::subject_of({"add.u32 %r1, %r2, %r3;"}), {}));
  kernels[2] = sass::write_kernel(sass::subject_of({"add.u33 %r1, %r2, %r3;"}), {});
  // This error has no line.
  kernels[7] = sass::write_kernel(sass::subject_of({"ld.volatile.global.u32 %r1, [%r2];"}), {});
  std::vector<std::size_t> compiled;
  const auto errors = sass::compile_kernels(sass_tools().ptxas, target("sm_90"), kernels, {},
                                            [&](auto members, const std::string&) {
                                              compiled.insert(compiled.end(), members.begin(), members.end());
                                            });
  EXPECT_THAT(compiled, testing::UnorderedElementsAre(0, 1, 3, 4, 5, 6, 8));
  for (std::size_t i = 0; i < errors.size(); ++i) EXPECT_EQ(errors[i].empty(), i != 2 && i != 7) << errors[i];
}

TEST(SassSummary, ReadsBackWhatWasCompiled) {
  const std::vector<ptx::Form> forms = ptx::catalog_forms({"warp"});
  const std::string stored = sass::build_summary(sass_tools(), forms, {target("sm_90a"), target("sm_75")});
  const atlas::SassSummary summary(stored);
  const std::vector<sass::Mapping> turing = map_on(target("sm_75"), forms);
  for (std::size_t i = 0; i < forms.size(); ++i)
    EXPECT_EQ(summary.find(forms[i].text, target("sm_75")), turing[i].brief);
  EXPECT_FALSE(summary.find("add.u32 %r1, %r2, %r3;", target("sm_75")));
  EXPECT_FALSE(summary.find(forms[0].text, target("sm_80")));
  const auto redux = testing::Contains(testing::Field(&atlas::EmittedOpcode::mnemonic, "REDUX"));
  EXPECT_THAT(summary.emitted(target("sm_90a")), redux);
  EXPECT_THAT(summary.emitted(target("sm_75")), testing::Not(redux));
  EXPECT_THAT(summary.emitted(target("sm_80")), testing::IsEmpty());
}

}  // namespace
}  // namespace gpuatlas::test
