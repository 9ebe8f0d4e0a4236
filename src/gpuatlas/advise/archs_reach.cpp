#include "gpuatlas/advise/archs_reach.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "gpuatlas/advise/archs_toolkit.hpp"
#include "gpuatlas/advise/remedy_text.hpp"
#include "gpuatlas/loading/drivers.hpp"

namespace gpuatlas::advise {
namespace {

/// Stands for every GPU still to come.
constexpr Target kFutureGpu = nvidia_target(990);

std::vector<binary::Image> list_images(const Reading& list, Version toolkit) {
  std::vector<binary::Image> images;
  for (const Target target : list.builds.cubins) {
    images.push_back(
        {.kind = target.is_amd() ? binary::Kind::amdgpu : binary::Kind::cubin, .target = target});
    if (target.is_nvidia()) images.back().toolkit = toolkit;
  }
  for (const Target target : list.builds.ptx) {
    images.push_back({.kind = binary::Kind::ptx, .target = target, .ptx_version = list.ptx_version});
  }
  if (list.spirv)
    images.push_back({.kind = binary::Kind::spirv, .foreign_target = std::string(binary::kAmdSpirv)});
  return images;
}

/// One name for each chip: Thor has the one that the toolkit uses.
std::vector<Target> list_chips(Vendor vendor, Version toolkit) {
  std::vector<Target> chips;
  const int other_thor = toolkit.major >= 13 ? 101 : 110;
  for (const Target target : known_targets(vendor)) {
    if (target == target.base() && !target.generic && target != nvidia_target(other_thor))
      chips.push_back(target);
  }
  return chips;
}

Vendor vendor_of(const Reading& list) { return list.named.empty() ? Vendor::amd : list.named.front().vendor; }

/// Another cubin that loads wherever this one does.
std::optional<Target> covering_cubin(Target cubin, const ArchList& builds, std::span<const Target> chips) {
  for (const Target other : builds.cubins) {
    const auto covers = [&](Target chip) { return !loads_on(cubin, chip) || loads_on(other, chip); };
    const bool any_setting = other.xnack == Setting::any && other.sramecc == Setting::any;
    if (other != cubin && any_setting && loads_on(other, cubin) && std::ranges::all_of(chips, covers))
      return other;
  }
  return std::nullopt;
}

/// Code that was built for a sibling's `a` target probably needs a suffix here too.
std::string suffix_advice(const Reading& list, Target gpu, Version toolkit) {
  const auto sibling = std::ranges::find_if(list.builds.cubins, [&](Target cubin) {
    return cubin.suffix == Suffix::a && cubin.family() == gpu.family() && cubin.number < gpu.number;
  });
  const std::optional<Target> own = best_target(gpu, toolkit);
  if (sibling == list.builds.cubins.end() || !own) return {};
  const auto entry = [&](Target target) { return spell({{target}}, list.syntax)->list; };
  return fmt::format(
      " If the code needs the instructions of {}, add `{}` instead, or build for the whole family "
      "with `{}`.",
      to_string(*sibling), entry(*own), entry(sibling->with_suffix(Suffix::f)));
}

ArchList shortest_amd_list(const std::vector<Target>& gpus) {
  ArchList list;
  for (const Target gpu : gpus) {
    const std::optional<Target> generic = generic_target(gpu);
    const bool shared = generic && std::ranges::count(gpus, generic, generic_target) > 1;
    list.add_cubin(shared ? *generic : gpu);
  }
  return list;
}

}  // namespace

Reach reach(const Reading& list, Target gpu, Version toolkit, std::optional<Version> driver) {
  const std::vector<binary::Image> images = list_images(list, toolkit);
  // Only Orin's rule depends on which new enough driver it is, and a Jetson's comes with its toolkit.
  std::optional<Version> assumed = driver;
  if (!driver && gpu.base() == nvidia_target(87))
    assumed = std::max(toolkit, *loading::first_driver_level(gpu));
  loading::Load loaded = loading::load(images, {gpu, assumed, toolkit});
  Reach result{gpu, loaded.verdict, std::nullopt, loaded.reason, loaded.advice};
  if (loaded.image) result.image = images[*loaded.image];
  // A list does not say whether the code needs a suffix, so the plain target is advised, and the suffix
  // mentioned.
  if (loaded.lacks_target()) loaded.remedy = loading::remedy_by_building({gpu, driver, toolkit});
  if (loaded.remedy) {
    const bool same_vendor = gpu.vendor == vendor_of(list);
    result.fix =
        remedy_text(*loaded.remedy,
                    {.syntax = same_vendor ? std::optional(list.syntax) : std::nullopt, .toolkit = toolkit});
  }
  if (!loaded.lacks_target()) return result;

  result.fix += suffix_advice(list, gpu, toolkit);
  const auto links = [&](Target lto) { return static_cast<bool>(compiles_for(lto, gpu.most_capable())); };
  if (std::ranges::any_of(list.lto, links)) {
    result.verdict = LoadVerdict::unknown;
    result.reason =
        "Only link-time code could reach it, and the flags of the device link decide whether it does.";
  }
  return result;
}

std::vector<Reach> reach_of_all(const Reading& list, Version toolkit, std::optional<Version> driver) {
  const Vendor vendor = vendor_of(list);
  Target oldest = vendor == Vendor::amd ? amd_target(90000) : nvidia_target(50);
  if (!list.named.empty()) oldest = std::min(oldest, list.named.front().base());
  std::vector<Reach> all;
  for (const Target chip : list_chips(vendor, toolkit)) {
    if (chip >= oldest) all.push_back(reach(list, chip, toolkit, driver));
  }
  return all;
}

std::vector<Redundancy> redundancies(const Reading& list, Version toolkit) {
  std::vector<Redundancy> found;
  for (const Target target : list.repeated) {
    found.push_back({target, false, true, fmt::format("{} is asked for twice.", to_string(target))});
  }
  std::vector<Target> chips = list_chips(vendor_of(list), toolkit);
  for (const Target target : list.named) chips.push_back(target.base());
  for (const Target cubin : list.builds.cubins) {
    // A suffix is there for its instructions.
    const auto other =
        cubin.suffix == Suffix::base ? covering_cubin(cubin, list.builds, chips) : std::nullopt;
    if (!other) continue;
    const bool unused = cubin.is_nvidia() && other->number == cubin.number;
    found.push_back({cubin, false, unused,
                     fmt::format("{} runs on every GPU that {} does{}.", to_string(*other), to_string(cubin),
                                 unused ? "" : "; keep both only for newer instructions or tuning")});
  }
  if (list.builds.ptx.empty()) return found;
  chips.push_back(kFutureGpu);
  const std::vector<binary::Image> images = list_images(list, toolkit);
  std::vector<Target> unused = list.builds.ptx;
  for (const Target chip : chips) {
    const std::optional<std::size_t> picked = loading::picked_image(images, {chip});
    if (picked && images[*picked].kind == binary::Kind::ptx) std::erase(unused, images[*picked].target);
  }
  for (const Target ptx : unused) {
    found.push_back(
        {ptx, true, true,
         fmt::format("No GPU would compile the {} PTX: each has a cubin or newer PTX.", to_string(ptx))});
  }
  return found;
}

ArchList shortest_list(std::span<const Target> gpus, Version toolkit) {
  ArchList chips;
  for (const Target gpu : gpus) chips.add_cubin(best_target(gpu, toolkit).value_or(gpu).base());
  if (!gpus.empty() && gpus.front().is_amd()) return shortest_amd_list(chips.cubins);
  // From the oldest up, since a cubin reaches only later minors.
  ArchList list;
  for (const Target gpu : chips.cubins) {
    const auto runs = [&](Target cubin) { return static_cast<bool>(loads_on(cubin, gpu)); };
    if (std::ranges::any_of(list.cubins, runs)) continue;
    const std::optional<Target> older = toolkit_builds(toolkit, gpu) ? gpu : newest_ptx_for(gpu, toolkit);
    if (!older || runs(*older)) {
      list.add_cubin(older.value_or(gpu));
    } else if (list.ptx.empty()) {
      list.add_ptx(*older);
    }
  }
  return list;
}

}  // namespace gpuatlas::advise
