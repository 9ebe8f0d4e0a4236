#include "gpuatlas/advise/remedy_text.hpp"

#include <fmt/format.h>

#include "gpuatlas/advise/archs_toolkit.hpp"
#include "gpuatlas/base/text.hpp"
#include "gpuatlas/loading/drivers.hpp"

namespace gpuatlas::advise {
namespace {

using loading::Build;
using loading::Remedy;

std::string driver_step(Target gpu, Version level) {
  if (is_tegra(gpu))
    return fmt::format("Update JetPack, or install its cuda-compat package, for CUDA {} or later.",
                       to_string(level));
  const std::optional<Version> last = loading::last_driver_level(gpu);
  const std::string branch = last ? std::to_string(loading::lowest_driver(*last)->major) : "";
  if (last == level) return fmt::format("Use a driver of branch {}, the last that runs this GPU.", branch);
  return fmt::format("Update the driver to {} or later{}.", loading::driver_serving(level),
                     last ? ", up to branch " + branch : "");
}

/// " with CUDA 12.8 or later". Empty if any toolkit in use today will do.
std::string with_toolkits(const Build& build) {
  const bool recent = build.min_toolkit && build.min_toolkit->major >= 11;
  if (!build.max_toolkit)
    return recent ? fmt::format(" with CUDA {} or later", to_string(*build.min_toolkit)) : "";
  if (!recent) return fmt::format(" with CUDA {} or older", to_string(*build.max_toolkit));
  if (build.min_toolkit == build.max_toolkit) return " with CUDA " + to_string(*build.max_toolkit);
  return fmt::format(" with CUDA {} to {}", to_string(*build.min_toolkit), to_string(*build.max_toolkit));
}

/// For someone who is writing a list of targets for a toolkit that they have.
std::string list_step(const Remedy& remedy, const Audience& audience) {
  const Build& build = *remedy.build;
  const std::string entry = entry_for({{build.target}}, audience.syntax);
  if (build.target.is_amd() || audience.syntax == Syntax::rust)
    return fmt::format("Build for it with {}.", entry);
  const Version toolkit = *audience.toolkit;
  if (build.min_toolkit && *build.min_toolkit <= toolkit && toolkit <= build.max_toolkit.value_or(toolkit))
    return fmt::format("Add {}.", entry);
  const std::string toolkits =
      build.min_toolkit ? with_toolkits(build) : " with " + toolkit_range(build.target);
  std::string step = fmt::format("Build{} and add {}.", toolkits, entry);
  const std::optional<Target> older = newest_ptx_for(remedy.gpu, toolkit);
  if (older && build.target.suffix == Suffix::base && toolkit <= build.max_toolkit.value_or(toolkit)) {
    step += fmt::format(" With CUDA {}, add PTX for the driver to compile instead: {}.", to_string(toolkit),
                        entry_for({{*older}, {*older}}, audience.syntax));
  }
  return step;
}

std::string build_step(const Remedy& remedy, const Audience& audience) {
  if (audience.toolkit) return list_step(remedy, audience);
  const Build& build = *remedy.build;
  const std::string toolkits = with_toolkits(build);
  const std::string target = to_string(build.target);
  const std::string name = audience.package.empty() ? "" : " " + text::printable(audience.package);
  const std::string of = name.empty() ? "" : " of" + name;
  switch (audience.role) {
    case Audience::Role::installs:
      return fmt::format("Install a build{} that has {}{}.", of, target,
                         toolkits.empty() ? "" : ", made" + toolkits);
    case Audience::Role::builds:
      return fmt::format("Rebuild{}{} for {}: {}.", name, toolkits, target, flags_hint(build.target));
    case Audience::Role::either: break;
  }
  return fmt::format("Install a build{} that has {}, or rebuild{}: {}.", of, target, toolkits,
                     flags_hint(build.target));
}

}  // namespace

std::string entry_for(const ArchList& list, std::optional<Syntax> syntax) {
  if (const auto spelling = syntax ? spell(list, *syntax) : std::nullopt) return "`" + spelling->list + "`";
  if (list.ptx.empty()) return fmt::format("{} ({})", to_string(list.cubins[0]), flags_hint(list.cubins[0]));
  return fmt::format("CMake `{}`, PyTorch `{}`", spell(list, Syntax::cmake)->list,
                     spell(list, Syntax::torch)->list);
}

std::string remedy_text(const Remedy& remedy, const Audience& audience) {
  if (!remedy.driver && !remedy.build) return "Apple GPUs run Metal code alone; use a build for Metal.";
  std::string text = remedy.driver ? driver_step(remedy.gpu, *remedy.driver) : "";
  if (!remedy.build) return text;
  text += (text.empty() ? "" : " ") + build_step(remedy, audience);
  if (remedy.build->specific_to && !audience.toolkit) {
    text += fmt::format(
        " A rebuild may not be enough: kernels written for {} may use instructions that this GPU lacks.",
        to_string(*remedy.build->specific_to));
  }
  return text;
}

}  // namespace gpuatlas::advise
