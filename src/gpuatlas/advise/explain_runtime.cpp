#include <fmt/format.h>

#include "gpuatlas/advise/archs_reach.hpp"
#include "gpuatlas/advise/archs_toolkit.hpp"
#include "gpuatlas/advise/explain_diagnose.hpp"
#include "gpuatlas/advise/remedy_text.hpp"
#include "gpuatlas/base/text.hpp"
#include "gpuatlas/limits.hpp"
#include "gpuatlas/loading/drivers.hpp"

// Code that did not load.
namespace gpuatlas::advise {
namespace {

/// What `check` advises for a file with nothing for this GPU.
std::string get_a_build(Target gpu, const LogFacts& facts) {
  return remedy_text(loading::remedy_by_building({gpu, facts.driver, facts.toolkit}));
}

/// llama.cpp writes 8.6 as 860, and TensorRT as 0x806.
std::optional<Target> gpu_of_message(const LogHit& hit, const LogFacts& facts) {
  if (const std::optional<std::int64_t> hex = integer_in(hit, "hex"); hex && *hex < 0x10000) {
    return from_compute_capability(static_cast<int>(*hex >> 8), static_cast<int>(*hex & 0xff));
  }
  if (const std::optional<std::int64_t> arch = integer_in(hit, "arch"))
    return parse_target(std::to_string(*arch / 10));
  return hit.values.contains("gpu") ? target_in(hit, "gpu") : facts.nvidia_gpu();
}

/// The message says what the build holds.
Diagnosis judge_build(const LogHit& hit, const LogFacts& facts, Target gpu, const ArchList& builds) {
  const Reading list{.builds = builds, .named = builds.cubins};
  const Reach reached = reach(list, gpu, min_toolkit(gpu).value_or(newest_toolkit().cuda));
  if (reached.verdict == LoadVerdict::native) {
    return {
        {fmt::format("A false alarm: {} does not name {}, but its {} cubins run on it.", hit.rule->tool,
                     to_string(gpu), to_string(reached.image->target)),
         "Nothing has to change. Only kernels built for the `a` target of another chip would be missing."},
        {},
        true};
  }
  const std::string has = fmt::format("The GPU is {}, and this {} build", to_string(gpu), hit.rule->tool);
  if (reached.verdict == LoadVerdict::jit) {
    return {
        {fmt::format(
             "{} has no cubin for it. The driver can compile its {} PTX, which is slow at first, and kernels "
             "with no PTX still fail.",
             has, to_string(reached.image->target)),
         get_a_build(gpu, facts)}};
  }
  return {{fmt::format("{} holds {}. {}", has, target_names(builds.cubins), reached.reason),
           get_a_build(gpu, facts)}};
}

/// A processor with the same instructions that libraries are more often built for.
std::optional<Target> stand_in_for(Target gpu, bool same_registers) {
  const std::optional<Target> family = generic_target(gpu);
  // The other members of gfx9-generic differ from gfx900 in some instructions.
  const bool like_gfx900 = gpu.number == 90002 || gpu.number == 90009 || gpu.number == 90012;
  if (!family || (gpu.version().major < 10 && !like_gfx900)) return std::nullopt;
  const auto registers = [](Target target) { return limits(target).value_or(Limits{}).registers_per_sm; };
  for (const Target other : known_targets(Vendor::amd)) {
    if (other.generic || generic_target(other) != family) continue;
    if (!same_registers || registers(other) <= registers(gpu))
      return other.number < gpu.number ? std::optional(other) : std::nullopt;
  }
  return std::nullopt;
}

std::string override_value(Target processor) {
  const Version version = processor.version();
  return fmt::format("HSA_OVERRIDE_GFX_VERSION={}.{}.{}", version.major, version.minor, version.patch);
}

std::string override_advice(Target gpu) {
  const std::optional<Target> usual = stand_in_for(gpu, false);
  if (!usual)
    return " Overriding the GPU's name is no safe fix, as no commoner processor has the same instructions.";
  std::string advice = fmt::format(
      " Or, unofficially and on Linux only, set {} and use code built for {}, which has the "
      "same instructions.",
      override_value(*usual), to_string(*usual));
  const std::optional<Target> safer = stand_in_for(gpu, true);
  if (safer == usual) return advice;
  advice += " That one has more registers, so some of its kernels can fail";
  return advice + (safer ? fmt::format("; {} is closer.", override_value(*safer)) : ".");
}

}  // namespace

std::optional<Diagnosis> diagnose_not_built(const LogHit& hit, const LogFacts& facts) {
  const std::optional<Target> gpu = gpu_of_message(hit, facts);
  const std::string_view tool = hit.rule->tool;
  if (!gpu || !gpu->is_nvidia()) return diagnose_no_kernel_image(hit, facts);
  if (const ArchList builds = loose_list(hit.value("list")); !builds.cubins.empty())
    return judge_build(hit, facts, *gpu, builds);
  const std::optional<Target> most = target_in(hit, "most");
  if (most && loads_on(*most, *gpu)) return judge_build(hit, facts, *gpu, {{*most}});

  std::string cause =
      fmt::format("The GPU is {}, and this {} build has no code for it", to_string(*gpu), tool);
  if (const std::optional<Target> least = target_in(hit, "least")) {
    cause +=
        fmt::format(": it starts at {}{}", to_string(*least), most ? " and ends at " + to_string(*most) : "");
  }
  if (hit.values.contains("jit")) {
    return Diagnosis{
        {cause + ", so the driver compiles its PTX, which can take very long.",
         get_a_build(*gpu, facts) + " Until then, raise CUDA_CACHE_MAXSIZE so that the result is kept."},
        {},
        true};
  }
  if (!hit.values.contains("suffix")) return Diagnosis{{cause + ".", get_a_build(*gpu, facts)}};
  return Diagnosis{
      {cause + " in this kernel. Each kernel is built for its own few targets, whatever the list says.",
       fmt::format("Upgrade {}, or rebuild it with {} in TORCH_CUDA_ARCH_LIST and {}. If the kernel does not "
                   "exist for this GPU, use another quantization.",
                   tool, dotted_name(gpu->most_capable()), toolkit_range(gpu->most_capable()))}};
}

std::optional<Diagnosis> diagnose_no_kernel_image(const LogHit& hit, const LogFacts& facts) {
  if (facts.gpu && facts.gpu->is_amd()) return diagnose_no_code_object(hit, facts);
  constexpr std::string_view kRule =
      "A cubin runs only within its major version (an `a` one only on its own chip), and "
      "PTX only on its own or later GPUs.";
  constexpr std::string_view kCheck =
      "`gpuatlas check` on the library, wheel or environment names the part that lacks it.";
  if (const std::optional<Target> gpu = facts.nvidia_gpu()) {
    return Diagnosis{
        {fmt::format("The GPU is {}, and a library holds no cubin for it and no PTX that reaches it. {}",
                     to_string(gpu->base()), kRule),
         fmt::format("{} {}", get_a_build(*gpu, facts), kCheck)}};
  }
  return Diagnosis{
      {fmt::format(
           "A library was not built for this GPU's architecture (compute capability): it holds no cubin "
           "for it and no PTX that reaches it. {} The GPU is usually newer than the build, or so old "
           "that the build dropped it.",
           kRule),
       fmt::format(
           "Install a build that has your GPU's target, or rebuild with it in TORCH_CUDA_ARCH_LIST, "
           "CMAKE_CUDA_ARCHITECTURES or -gencode; `gpuatlas detect` prints the flags. sm_100 and sm_120 "
           "need CUDA 12.8 or later, and those below sm_75 CUDA 12.9 or earlier. {}",
           kCheck)}};
}

std::optional<Diagnosis> diagnose_compiled_out(const LogHit& hit, const LogFacts& facts) {
  const std::optional<Target> built =
      hit.values.contains("built") ? target_in(hit, "built") : gpu_of_message(hit, facts);
  if (!built || !built->is_nvidia()) return std::nullopt;
  const std::string cause = fmt::format(
      "The kernel that ran was compiled for {}, where its body is compiled out.", to_string(*built));
  constexpr std::string_view kTooOld =
      "turn off the feature that needs this kernel, such as flash attention.";
  const std::optional<Target> gpu = facts.nvidia_gpu();
  if (gpu && gpu->number == built->number)
    return Diagnosis{{cause + " That is the GPU's own target.",
                      fmt::format("Use a newer GPU or release, or {}", kTooOld)}};
  return Diagnosis{
      {cause + " A newer GPU gets that code when the build names only older targets, such as nvcc's default.",
       gpu ? get_a_build(*gpu, facts)
           : fmt::format("Rebuild for your GPU's own target, with `-DCMAKE_CUDA_ARCHITECTURES=native` or the "
                         "flags that `gpuatlas detect` prints. If the GPU is that old, {}",
                         kTooOld)}};
}

std::optional<Diagnosis> diagnose_ptx_newer_than_driver(const LogHit& /*hit*/, const LogFacts& facts) {
  std::string cause =
      "No cubin matched the GPU, so the driver had to compile PTX, and that PTX comes from a newer toolkit "
      "than the driver knows. Unlike cubins, PTX needs a driver at least as new as its toolkit.";
  const std::optional<Version> level =
      facts.driver ? std::optional(loading::cuda_level(*facts.driver)) : std::nullopt;
  if (const Toolkit* row = level ? find_toolkit(*level) : nullptr) {
    cause += fmt::format(" This driver is for CUDA {}, and reads PTX up to {}.", to_string(row->cuda),
                         to_string(row->ptx));
  }
  const std::optional<Target> gpu = facts.nvidia_gpu();
  return Diagnosis{
      {cause,
       fmt::format(
           "Update {} (on data-centre GPUs, the forward-compatibility package does too). Or use "
           "a build made with {}, or with a cubin for this GPU{}.",
           facts.toolkit > level ? "to " + driver_for(*facts.toolkit) + " or later" : "the driver",
           level ? "CUDA " + to_string(*level) + " or older" : "the CUDA version that nvidia-smi shows",
           gpu ? ": " + flags_hint(gpu->base()) : "")}};
}

std::optional<Diagnosis> diagnose_driver_too_old(const LogHit& hit, const LogFacts& facts) {
  std::optional<Version> have = version_in(hit, "have");
  if (have && have->major >= 1000) have = Version{have->major / 1000, have->major % 1000 / 10};
  if (!have && facts.driver) have = loading::cuda_level(*facts.driver);
  const std::optional<Version> need = hit.values.contains("need") ? version_in(hit, "need") : facts.toolkit;
  const bool known = need > have;
  const std::string cause =
      fmt::format("The driver{} is older than the CUDA release{} that the program was built with.{}",
                  have ? fmt::format(", which is for CUDA {},", to_string(*have)) : "",
                  known ? fmt::format(" ({})", to_string(need->without_patch())) : "",
                  have || hit.values.contains("need")
                      ? ""
                      : " No driver at all, as in a container started without GPUs, gives the same error.");
  return Diagnosis{
      {cause, fmt::format("Update {}, or install the build for {}.",
                          known ? "to " + driver_for(*need) + " or later"
                                : "the driver (CUDA 12 needs 525.60.13 or later, and CUDA 13 needs 580)",
                          have ? "CUDA " + to_string(*have) + " or older"
                               : "the CUDA version that nvidia-smi shows")}};
}

std::optional<Diagnosis> diagnose_no_code_object(const LogHit& hit, const LogFacts& facts) {
  const std::optional<Target> named = hit.values.contains("gpu") ? target_in(hit, "gpu") : facts.gpu;
  constexpr std::string_view kRule =
      "AMD code runs only on the processor that it was built for, with no PTX-like fallback.";
  if (!named || !named->is_amd()) {
    return Diagnosis{
        {fmt::format("A library has no code object for this GPU's gfx target. {}", kRule),
         "Install a build that has your processor (`gpuatlas detect` or rocminfo prints it), or rebuild with "
         "it "
         "in PYTORCH_ROCM_ARCH or GPU_TARGETS. On Linux a gfx103x can pose as gfx1030 with "
         "HSA_OVERRIDE_GFX_VERSION=10.3.0; if that is set to another generation, unset it. An integrated GPU "
         "may be the one in use: HIP_VISIBLE_DEVICES hides it."}};
  }
  const Target gpu = named->base();
  return Diagnosis{
      {fmt::format("A ROCm library, or the program, has no kernels for {}. {}", to_string(gpu), kRule),
       get_a_build(gpu, facts) + override_advice(gpu)}};
}

std::optional<Diagnosis> diagnose_amd_override(const LogHit& hit, const LogFacts& /*facts*/) {
  const std::string value = hit.values.contains("name") ? std::string(hit.value("name"))
                                                        : "gfx" + std::string(hit.value("processor"));
  const std::optional<Target> meant = parse_target(value.starts_with("gfx") ? value : "gfx" + value);
  return Diagnosis{
      {fmt::format("HSA_OVERRIDE_GFX_VERSION is three decimal numbers, not `{}`, and works on Linux only.",
                   value),
       fmt::format("Write {}.", meant ? override_value(*meant) : "it as in 10.3.0, which is gfx1030")}};
}

}  // namespace gpuatlas::advise
