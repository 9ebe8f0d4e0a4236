#include <fmt/format.h>

#include "gpuatlas/advise/archs_toolkit.hpp"
#include "gpuatlas/advise/explain_diagnose.hpp"
#include "gpuatlas/base/text.hpp"
#include "gpuatlas/compilers.hpp"

// Names that a compiler does not know, and toolkits that do not go together.
namespace gpuatlas::advise {
namespace {

/// What follows `compute_`, `sm_` or `lto_`.
std::optional<std::string_view> after_arch_prefix(std::string_view name) {
  for (const std::string_view prefix : {"compute_", "sm_", "lto_"}) {
    if (name.starts_with(prefix)) return name.substr(prefix.size());
  }
  return std::nullopt;
}

std::optional<Advice> special_arch_name(std::string_view name) {
  const std::optional<std::string_view> stem = after_arch_prefix(name);
  const std::string word = text::lower(stem.value_or(name));
  const bool special = word == "native" || word == "all" || word == "all-major";
  if (special && stem) {
    const std::string_view cmake = word == "native" ? "3.24" : "3.23";
    return Advice{
        fmt::format("`{}` was pasted after `compute_` like a number. CMake older than {} does that, and "
                    "so do projects that build the flag themselves. The toolkit is not at fault.",
                    word, cmake),
        fmt::format("Upgrade CMake to {} or later, or set CMAKE_CUDA_ARCHITECTURES to your GPU's number, "
                    "which `gpuatlas detect` prints.",
                    cmake)};
  }
  if (special) {
    const std::string_view cuda = word == "native" ? "11.6" : "11.5";
    return Advice{fmt::format("This nvcc is too old for -arch={}, which came with CUDA {}.", word, cuda),
                  fmt::format("Upgrade to CUDA {} or later (an older nvcc may be first on PATH), or name the "
                              "target, as in -arch=sm_86.",
                              cuda)};
  }
  if (word.empty() || word.starts_with("no cuda") || word.starts_with("none")) {
    return Advice{
        "The architecture is missing from the flag: a variable is empty, or the build asked for this "
        "machine's GPU and none was visible, as in `docker build` and most CI.",
        "Set it yourself, as in `-DCMAKE_CUDA_ARCHITECTURES=86`, in an empty build folder. `gpuatlas "
        "detect` prints the number on the machine that has the GPU."};
  }
  return std::nullopt;
}

/// A name that no toolkit has: `compute_8.6`, `sm_80,sm_86`, `compute_12`, `86`.
Advice misspelt_arch(std::string_view name) {
  const std::string_view stem = after_arch_prefix(name).value_or(name);
  ArchList meant = loose_list(stem);
  if (stem.size() == 2 && stem >= "10" && stem <= "13") {
    return {
        fmt::format(
            "`{0}` is the first CUDA generation, which no supported toolkit has any longer; or a script cut "
            "{1}0, a three-digit target, down to two digits.",
            text::printable(name), stem),
        fmt::format(
            "Replace it with your GPU's target, which `gpuatlas detect` prints; for compute capability "
            "{0}.0 that is compute_{0}0.",
            stem)};
  }
  // __CUDA_ARCH__ has one more digit than a target.
  if (meant.empty() && stem.ends_with('0')) meant = loose_list(stem.substr(0, stem.size() - 1));
  const std::string cause = fmt::format(
      "`{}` is not how nvcc spells a target, which is one compute capability with "
      "no dot, as in compute_86. A list or a number in another tool's syntax was passed on as it is.",
      text::printable(name, 80));
  const auto nvcc = spell(meant, Syntax::nvcc);
  if (!nvcc) return {cause, "Check the variable that it comes from with `gpuatlas archs`."};
  return {cause, fmt::format("Write `{}` for nvcc, `{}` for CMake, or `{}` for PyTorch.", nvcc->list,
                             spell(meant, Syntax::cmake)->list, spell(meant, Syntax::torch)->list)};
}

Advice refused_target(Target target, std::string_view tool, const LogFacts& facts) {
  // If the toolkit that the log names has the target, some other tool spoke.
  const bool other_tool = facts.toolkit && is_known(target) && toolkit_builds(*facts.toolkit, target);
  const bool trusted = tool == "nvcc" && !other_tool && facts.toolkit <= newest_toolkit().cuda;
  const std::optional<Version> toolkit = trusted ? facts.toolkit : std::nullopt;
  Advice advice = toolkit_refusals(std::span(&target, 1), toolkit).at(0);
  if (target.number == 20 || target.number == 21) {
    advice.cause +=
        " If your GPU is compute capability 12.1 (DGX Spark), PyTorch's CMake detection made this of it.";
    advice.fix += " On 12.1, set TORCH_CUDA_ARCH_LIST=12.1 instead of leaving it to detection.";
  }
  if (other_tool) {
    advice.cause += fmt::format(" CUDA {}, which the log names, has {}, so this {} is from another release.",
                                to_string(*facts.toolkit), to_string(target), tool);
  }
  return advice;
}

/// The compiler came with a package, and is not the system's toolkit.
Advice refused_by_bundled(Target target, std::string_view tool, const LogFacts& facts) {
  Advice advice = refused_target(target, tool, facts);
  if (!is_known(target)) return advice;
  const std::string releases = toolkit_range(target);
  const bool dropped = dropped_in(target).has_value();
  if (target.renamed().number != 110) {
    advice.cause = fmt::format("This {} is too {} for {}, which needs {}.", tool, dropped ? "new" : "old",
                               to_string(target), releases);
  }
  if (facts.has("triton")) advice.cause += " Triton runs its own bundled ptxas, whichever CUDA is installed.";
  advice.fix = tool == "ptxas" ? ptxas_advice(facts, releases)
                               : fmt::format(
                                     "Use the {} of {}. PyTorch and CuPy load their own, so install their "
                                     "build for such a release.",
                                     tool, releases);
  if (dropped && target.number < 75) {
    advice.fix += fmt::format(
        " Or remove {} from the list. If nothing lists it, it is the default of an older nvcc "
        "that is first on PATH.",
        to_string(target));
  }
  return advice;
}

Advice unknown_amd_processor(std::string_view name, const LogHit& hit) {
  const std::optional<Target> target = parse_any_target(name);
  if (hit.value("language") == "CUDA" && target && is_known(*target) && target == target->base()) {
    return {
        fmt::format("clang is compiling this file as CUDA, where {} is no target; or it is too old to know "
                    "that processor.",
                    name),
        "Compile it with `-x hip` (in CMake, as language HIP), and use the newer clang that comes with "
        "ROCm."};
  }
  if (!target || !is_plausible(*target) || name != text::lower(name)) {
    const auto meant = spell(loose_list(name), Syntax::clang);
    return {fmt::format("`{}` is no AMD target id: {}.", text::printable(name, 80),
                        target && !is_plausible(*target) ? why_implausible(*target)
                                                         : "each flag takes one lower-case processor, and "
                                                           "each setting a + or -; it is never split at `;`"),
            meant ? fmt::format("Write `{}`.", meant->list)
                  : "Use the processor's name, which `gpuatlas detect` prints."};
  }
  if (const std::optional<int> dropped = dropped_in_llvm(*target)) {
    return {fmt::format(
                "{} was withdrawn in favour of gfx942 and removed in LLVM {}; a very old clang does not have "
                "it either.",
                name, *dropped),
            "Remove it from the list, and build for gfx942."};
  }
  const std::optional<int> first = min_clang(*target);
  return {
      fmt::format("The spelling is right, but this compiler is too old to know {}{}.", name,
                  first > kOldestLlvm ? fmt::format(", which came with LLVM {}", *first) : ""),
      fmt::format("Use a newer clang, such as the one of a recent ROCm, or leave {} out of the list.", name)};
}

}  // namespace

std::string driver_for(Version cuda) {
  const Toolkit* level = find_toolkit(cuda);
  if (level == nullptr || level->driver == Version{}) return "a driver for CUDA " + to_string(cuda);
  return fmt::format("driver {} (CUDA {})", to_string(level->driver), to_string(level->cuda));
}

std::string ptxas_advice(const LogFacts& facts, const std::string& releases) {
  if (facts.has("triton")) {
    return fmt::format("Point TRITON_PTXAS_PATH at the ptxas of {}, or install a Triton that bundles one.",
                       releases);
  }
  if (facts.has("jax")) {
    return fmt::format(
        "Put the ptxas of {} first on PATH, or install that release's nvidia-cuda-nvcc package beside "
        "JAX.",
        releases);
  }
  return fmt::format(
      "Put the ptxas of {} first on PATH; `gpuatlas detect` lists those installed. Triton runs its "
      "own unless TRITON_PTXAS_PATH is set.",
      releases);
}

std::optional<Diagnosis> diagnose_unknown_target(const LogHit& hit, const LogFacts& facts) {
  const std::string_view tool = hit.rule->tool;
  const std::string_view name = hit.value("name");
  if (!hit.values.contains("name")) {
    const std::optional<Target> target = facts.flag ? facts.flag : facts.nvidia_gpu();
    if (target && target->is_nvidia()) return Diagnosis{refused_by_bundled(*target, tool, facts)};
    return Diagnosis{
        {fmt::format("This {} was asked to build for the GPU and does not know it: it is from a CUDA release "
                     "older than the GPU, or from one that dropped it (13.0 dropped all below sm_75).",
                     tool),
         fmt::format(
             "Upgrade to the {}, or the PyTorch, CuPy or JAX build, of a CUDA release that has your GPU: "
             "11.8 or later for sm_89 and sm_90, 12.8 for sm_100 and sm_120, 12.9 for sm_103 and sm_121. "
             "With --on, this names yours.",
             tool)}};
  }
  if (std::optional<Advice> special = special_arch_name(name)) return Diagnosis{std::move(*special)};
  const std::optional<std::string_view> stem = after_arch_prefix(name);
  const bool dotted_is_fine = tool == "ptxas" && !stem;
  const std::optional<Target> target =
      parse_any_target(stem ? "sm_" + std::string(*stem) : std::string(name));
  const bool spelt_right = target && target->is_nvidia() && target->number >= 20 && target->number < 200 &&
                           (dotted_is_fine || (stem && "sm_" + std::string(*stem) == to_string(*target)));
  if (!spelt_right) return Diagnosis{misspelt_arch(name)};
  const bool system = tool == "nvcc" || tool == "nvlink" || tool == "clang";
  Advice advice = system ? refused_target(*target, tool, facts) : refused_by_bundled(*target, tool, facts);
  if (tool == "clang") advice.fix += " With no --offload-arch, clang and clangd pick an old default.";
  return Diagnosis{std::move(advice)};
}

std::optional<Diagnosis> diagnose_unknown_processor(const LogHit& hit, const LogFacts& facts) {
  const std::string_view name = text::trim(hit.value("name"));
  if (text::lower(name).starts_with("gfx")) return Diagnosis{unknown_amd_processor(name, hit)};
  const std::optional<Target> target =
      hit.values.contains("name") ? parse_any_target(name) : facts.nvidia_gpu();
  if (hit.values.contains("name") && !hit.values.contains("language") && !name.starts_with("sm_"))
    return std::nullopt;
  if (hit.values.contains("name") &&
      (!target || name != to_string(*target) || hit.value("language") == "HIP")) {
    return Diagnosis{
        {fmt::format("clang does not take `{}` here. It spells a CUDA target sm_86 and a HIP one gfx1100, "
                     "one to a flag, and an old release has no `native` and no comma list.",
                     text::printable(name, 80)),
         fmt::format("Write `{}`, with `-x cuda` or `-x hip` to match.",
                     target && target->is_nvidia() ? "--offload-arch=" + to_string(*target)
                                                   : "--offload-arch=TARGET")}};
  }
  if (target && !is_plausible(*target)) return Diagnosis{toolkit_refusals(std::span(&*target, 1), {}).at(0)};
  const bool clang = hit.rule->tool == "clang";
  const std::optional<int> first = !target ? std::nullopt : clang ? min_clang(*target) : min_llvm(*target);
  const std::string release =
      first ? fmt::format("{} {} or later", hit.rule->tool, *first) : "a newer release";
  return Diagnosis{
      {fmt::format("This {} is too old to know {}, which needs {}.", hit.rule->tool,
                   target ? to_string(*target) : "the GPU", release),
       clang ? "Upgrade clang, or build for an older target with `--cuda-include-ptx=all`."
             : "Upgrade the program that holds this LLVM: Triton (with a PyTorch built for your GPU), "
               "JAX, Numba, Julia or Rust."}};
}

std::optional<Diagnosis> diagnose_link_too_new(const LogHit& hit, const LogFacts& /*facts*/) {
  const auto release = [&](std::string_view name) {
    const std::int64_t number = integer_in(hit, name).value_or(0);
    return fmt::format("{}.{}", number / 10, number % 10);
  };
  return Diagnosis{
      {fmt::format("An input of the device link was built by CUDA {}, and nvlink is from the older CUDA {}. "
                   "Two toolkits are mixed.",
                   release("made"), release("known")),
       fmt::format("Link with CUDA {} or later, by putting its bin folder first on PATH, or rebuild that "
                   "input with {}.",
                   release("made"), release("known"))}};
}

std::optional<Diagnosis> diagnose_deprecated_target(const LogHit& hit, const LogFacts& /*facts*/) {
  const std::optional<Target> floor = target_in(hit, "floor");
  const std::optional<Version> gone = dropped_in(floor ? nvidia_target(70) : *target_in(hit, "oldest"));
  if (!gone) return std::nullopt;
  return Diagnosis{
      {fmt::format("The build names a target that CUDA {} removed, or names none and gets nvcc's old "
                   "default. This toolkit still builds it.",
                   to_string(*gone)),
       fmt::format("Build for {} and later if you need no older GPU, or pass -Wno-deprecated-gpu-targets.",
                   to_string(floor.value_or(toolkit_targets(*gone)[0])))}};
}

}  // namespace gpuatlas::advise
