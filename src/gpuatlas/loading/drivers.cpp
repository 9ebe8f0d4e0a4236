#include "gpuatlas/loading/drivers.hpp"

#include <fmt/format.h>

#include "gpuatlas/toolkit.hpp"

namespace gpuatlas::loading {

Version cuda_level(Version driver) {
  if (!driver.is_driver()) return driver.without_patch();
  const Toolkit* level = driver_level(driver);
  return level != nullptr ? level->cuda : Version{kToolkits[0].cuda.major - 1};
}

std::optional<Version> first_driver_level(Target gpu) {
  for (const NvidiaChip& chip : kNvidiaChips) {
    if (nvidia_target(chip.number).renamed() != gpu.renamed().base()) continue;
    const Toolkit* level = first_level_for_ptx(chip.min_ptx);
    return level != nullptr && level != kToolkits ? std::optional(level->cuda) : std::nullopt;
  }
  return std::nullopt;
}

// NVIDIA's list of legacy branches: 390 for Fermi, 470 for Kepler, and 580 for Maxwell to Volta.
std::optional<Version> last_driver_level(Target gpu) {
  if (!gpu.is_nvidia() || gpu.number >= 75 || is_tegra(gpu)) return std::nullopt;
  if (gpu.number >= 50) return Version{13, 0};
  return gpu.number >= 30 ? Version{11, 4} : Version{9, 1};
}

bool is_jetson_driver(Target gpu, Version driver) {
  constexpr int kFirstSharedBranch = 580;
  return is_tegra(gpu) && driver.is_driver() && driver.major < kFirstSharedBranch;
}

std::optional<Version> lowest_driver(Version level) {
  const Toolkit* row = find_toolkit(level);
  if (row == nullptr || row->driver == Version{}) return std::nullopt;
  // Cubins of later 11.x releases need a later driver of branch 450 than 11.0 itself does.
  return level == Version{11, 0} ? (row + 1)->cubin_driver : row->driver;
}

std::string driver_serving(Version level) {
  const std::optional<Version> driver = lowest_driver(level);
  if (!driver) return "one for CUDA " + to_string(level);
  return fmt::format("{} (CUDA {})", to_string(*driver), to_string(level));
}

}  // namespace gpuatlas::loading
