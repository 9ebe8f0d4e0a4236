#include "gpuatlas/loading/remedy.hpp"

#include <algorithm>

#include "gpuatlas/loading/drivers.hpp"
#include "gpuatlas/toolkit.hpp"

namespace gpuatlas::loading {
namespace {

/// The GPU's own target with that suffix, or with the nearest one that it has.
Target with_needed_suffix(Target gpu, std::optional<Target> built_for) {
  if (!built_for) return gpu.base();
  const Target same = gpu.base().with_suffix(built_for->suffix);
  return is_plausible(same) ? same : gpu.base().most_capable();
}

/// The level of the driver, once it is one that runs the GPU.
std::optional<Version> working_level(const Situation& situation) {
  if (!situation.driver) return last_driver_level(situation.gpu);
  Version level = cuda_level(*situation.driver);
  level = std::max(level, first_driver_level(situation.gpu).value_or(level));
  return std::min(level, last_driver_level(situation.gpu).value_or(level));
}

/// The newest toolkit whose cubins a driver of this level runs. From CUDA 11, that is any of its major
/// release.
Version newest_toolkit_for(Version level) {
  Version newest = level;
  for (const Toolkit& toolkit : kToolkits) {
    if (level.major >= 11 && toolkit.released && toolkit.cuda.major == level.major) newest = toolkit.cuda;
  }
  return newest;
}

}  // namespace

Remedy remedy_by_building(const Situation& situation, std::optional<Target> built_for) {
  const Target gpu = situation.gpu;
  Remedy remedy{.gpu = gpu};
  if (gpu.is_amd()) remedy.build = Build{gpu.base()};
  if (!gpu.is_nvidia()) return remedy;

  const std::optional<Version> level = working_level(situation);
  if (situation.driver && level != cuda_level(*situation.driver)) remedy.driver = level;
  const bool driver_limits = level && level->major < newest_toolkit().cuda.major;
  const bool keeps_toolkit = situation.toolkit && !(driver_limits && situation.toolkit->major > level->major);

  Build& build = remedy.build.emplace(Build{with_needed_suffix(gpu.renamed(), built_for)});
  // Thor is sm_101 to CUDA 12, and sm_110 from CUDA 13.
  const Target old_name = nvidia_target(101, build.target.suffix);
  if (build.target == old_name.renamed() &&
      (driver_limits || (keeps_toolkit && toolkit_builds(*situation.toolkit, old_name)))) {
    build.target = old_name;
  }
  build.min_toolkit = min_toolkit(build.target);
  build.max_toolkit = last_toolkit(build.target);
  if (built_for && !compiles_for(*built_for, gpu.renamed().most_capable())) build.specific_to = built_for;
  if (!driver_limits || !build.min_toolkit) return remedy;

  const Version newest = newest_toolkit_for(*level);
  if (*build.min_toolkit > newest) {
    remedy.driver = build.min_toolkit;
    build.max_toolkit = newest_toolkit_for(*build.min_toolkit);
  } else {
    build.max_toolkit = std::min(build.max_toolkit.value_or(newest), newest);
  }
  return remedy;
}

Remedy remedy_by_driver(const Situation& situation, Version level, std::optional<Target> built_for) {
  const std::optional<Version> last = last_driver_level(situation.gpu);
  if (last && level > *last) return remedy_by_building(situation, built_for);
  return {.gpu = situation.gpu, .driver = level};
}

}  // namespace gpuatlas::loading
