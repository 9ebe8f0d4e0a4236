#include <fmt/format.h>

#include <algorithm>

#include "gpuatlas/advise/archs_toolkit.hpp"
#include "gpuatlas/advise/explain_diagnose.hpp"
#include "gpuatlas/advise/explain_forms.hpp"
#include "gpuatlas/atlas/atlas.hpp"
#include "gpuatlas/base/text.hpp"
#include "gpuatlas/names/ranges.hpp"

// Instructions that a target, a PTX version or a ptxas lacks. The atlas says who has them.
namespace gpuatlas::advise {
namespace {

std::string subject_of(const LogHit& hit) { return "`" + text::printable(hit.value("name"), 80) + "`"; }

/// ptxas names an instruction, then each of its modifiers in a message of its own.
std::string_view instruction_before(const LogHit& hit, const LogFacts& facts) {
  if (hit.values.contains("on")) return hit.value("on");
  std::string_view name;
  for (const LogHit& other : *facts.hits) {
    if (&other == &hit) break;
    if (other.values.contains("whole") && other.value("target") == hit.value("target"))
      name = other.value("name");
  }
  return name;
}

/// The most portable target that has the forms and runs on this chip.
std::optional<Target> target_on_chip(const NamedForms& forms, Target chip) {
  std::optional<Target> best;
  for (const Target target : forms.accepted) {
    const bool runs =
        target.suffix == Suffix::base ? target.number == chip.number : bool{loads_on(target, chip)};
    if (runs && (!best || target.suffix < best->suffix)) best = target;
  }
  return best;
}

std::string accepted_ranges(const NamedForms& forms) {
  return names::target_ranges(forms.accepted, atlas::Atlas::shipped().targets());
}

std::string build_instead(const NamedForms& forms, Target chip, Target portable) {
  const Target own =
      std::ranges::count(forms.accepted, chip.most_capable()) > 0 && portable.suffix != Suffix::base
          ? chip.most_capable()
          : portable;
  std::string fix = fmt::format("Build for {}: {}.", to_string(own), flags_hint(own));
  if (own != portable)
    fix += fmt::format(" {} serves the whole family, with {}.", to_string(portable), toolkit_range(portable));
  if (std::ranges::count(forms.take_all, own) == 0) {
    fix += " Some forms exist only on other chips: `gpuatlas where` with the whole instruction tells.";
  }
  return fix;
}

Advice lacks_suffix(const NamedForms& forms, Target target, Target portable) {
  return {
      fmt::format("The chip has {}, but {} is a target that may not use it: that takes the suffix `{}`. "
                  "Plain entries "
                  "and `native` never have one.",
                  Diagnosis::kSubjects, to_string(target), portable.suffix == Suffix::f ? "a` or `f" : "a"),
      fmt::format("{} Remove {} from the list, or guard the code. Do not use `-arch={}`, which also compiles "
                  "plain {} "
                  "PTX and fails the same way.",
                  build_instead(forms, target, portable), to_string(target), to_string(target.most_capable()),
                  virtual_name(target.base()))};
}

Advice lacks_instruction(const NamedForms& forms, Target target, const LogFacts& facts) {
  Advice advice{
      fmt::format("No target of the {} chip has {}, with or without a suffix. It exists on {}.",
                  to_string(target.base()), Diagnosis::kSubjects, accepted_ranges(forms)),
      fmt::format(
          "No flag enables it there. Leave these kernels out for {}: remove that target from their list, or "
          "guard the code with `__CUDA_ARCH__` and give that GPU another path, such as mma.sync.",
          to_string(target.base()))};
  const std::optional<Target> gpu = facts.nvidia_gpu();
  if (const std::optional<Target> portable = gpu ? target_on_chip(forms, *gpu) : std::nullopt) {
    advice.fix += " Your GPU has it. " + build_instead(forms, *gpu, *portable);
  }
  return advice;
}

}  // namespace

std::optional<Diagnosis> diagnose_instruction_target(const LogHit& hit, const LogFacts& facts) {
  const Target target = *target_in(hit, "target");
  if (!target.is_nvidia()) return std::nullopt;
  const std::string_view name = hit.value("name");
  const std::string_view instruction = instruction_before(hit, facts);
  if (const std::optional<NamedForms> forms = find_named_forms(name, instruction, target)) {
    const std::optional<Target> portable = target_on_chip(*forms, target);
    const bool suffix_helps = portable && portable->suffix > target.suffix;
    return Diagnosis{
        suffix_helps ? lacks_suffix(*forms, target, *portable) : lacks_instruction(*forms, target, facts),
        subject_of(hit)};
  }
  if (find_named_forms(name, instruction)) {
    return Diagnosis{{fmt::format("Newer releases of ptxas take {} on {}, and this one does not.",
                                  Diagnosis::kSubjects, to_string(target)),
                      "Upgrade the toolkit. `gpuatlas where` with the whole instruction names the releases."},
                     subject_of(hit)};
  }
  const Target best = target.most_capable();
  return Diagnosis{
      {fmt::format("{} lacks {}, which the atlas does not know by that name.", to_string(target),
                   Diagnosis::kSubjects),
       fmt::format("{}`gpuatlas where` with the whole instruction names the targets that have it.",
                   best == target ? "Guard the code, or remove that target. "
                                  : fmt::format("It may need the suffix: try {} ({}). ", to_string(best),
                                                flags_hint(best)))},
      subject_of(hit)};
}

std::optional<Diagnosis> diagnose_instruction_floor(const LogHit& hit, const LogFacts& facts) {
  Target need = *target_in(hit, "need");
  if (!need.is_nvidia()) return std::nullopt;
  const std::string_view name = hit.value("name");
  std::string cause = fmt::format(
      "The code uses {}, which needs {} or later, and is being compiled for an older target: "
      "an entry of the list, nvcc's default, or the GPU itself for a JIT compiler.",
      Diagnosis::kSubjects, to_string(need));
  // Some releases say "or higher" of what only a suffix gives.
  const bool may_need_suffix = need.number >= 90 && hit.rule->tool == "ptxas" && !name.starts_with('.');
  const std::optional<NamedForms> forms = may_need_suffix ? find_named_forms(name) : std::nullopt;
  if (const std::optional<Target> own = forms ? target_on_chip(*forms, need) : std::nullopt;
      own && own->suffix != Suffix::base) {
    need = need.most_capable();
    cause += fmt::format(" It exists only on {}.", accepted_ranges(*forms));
  }
  const bool bfloat =
      need.number == 80 && std::ranges::any_of(*facts.hits, [](const LogHit& other) {
        return other.rule->kind == "instruction-floor" && text::contains(other.value("name"), "bf16");
      });
  const std::string otherwise = bfloat ? "use float16 in place of bfloat16"
                                       : "guard the code with `__CUDA_ARCH__` and give it another path";
  if (const std::optional<Target> gpu = facts.nvidia_gpu(); gpu && gpu->number < need.number) {
    return Diagnosis{{cause, fmt::format("Your GPU is {} and lacks it, so no flag helps: {}.",
                                         to_string(gpu->base()), otherwise)},
                     subject_of(hit)};
  }
  return Diagnosis{
      {cause,
       fmt::format("Remove the targets below {} from the list, or name one ({}). For an older GPU, {}.",
                   to_string(need), flags_hint(need), otherwise)},
      subject_of(hit)};
}

std::optional<Diagnosis> diagnose_instruction_ptx(const LogHit& hit, const LogFacts& /*facts*/) {
  const std::optional<Version> ptx = version_in(hit, "ptx");
  if (!ptx) return std::nullopt;
  const std::optional<Version> toolkit = min_toolkit_for_ptx(*ptx);
  return Diagnosis{
      {fmt::format("The code uses a feature of PTX {}, and the `.version` of the file is older.",
                   to_string(*ptx)),
       fmt::format("Build with {}, or write `.version {}` (for LLVM and Rust, the feature `+ptx{}{}`).",
                   toolkit ? "CUDA " + to_string(*toolkit) + " or later" : "the newest toolkit",
                   to_string(*ptx), ptx->major, ptx->minor)}};
}

std::optional<Diagnosis> diagnose_unknown_instruction(const LogHit& hit, const LogFacts& /*facts*/) {
  const std::optional<NamedForms> forms = find_named_forms(hit.value("name"));
  if (!forms) {
    return Diagnosis{
        {fmt::format("ptxas does not know {}, and neither does any release in the atlas.",
                     Diagnosis::kSubjects),
         "Check the spelling: `gpuatlas where` with the whole instruction gives the nearest valid forms."},
        subject_of(hit)};
  }
  const Version first = forms->first_toolkit;
  const bool oldest = first == atlas::Atlas::shipped().releases().front().toolkit();
  return Diagnosis{{fmt::format("This ptxas is too old to know {}, which {} CUDA {}.", Diagnosis::kSubjects,
                                oldest ? "is there by" : "came with", to_string(first)),
                    fmt::format("Upgrade to CUDA {} or later, and build for a target that has it: {}.",
                                to_string(first), accepted_ranges(*forms))},
                   subject_of(hit)};
}

}  // namespace gpuatlas::advise
