#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gpuatlas/advise/archs_list.hpp"
#include "gpuatlas/detect/host.hpp"
#include "gpuatlas/names/resolve.hpp"

namespace gpuatlas::detect {

inline constexpr const char* kTargetVariable = "GPUATLAS_TARGET";

struct DetectedGpu {
  std::string name;  ///< As the driver gives it.
  Target target;     ///< The most capable one, or what `GPUATLAS_TARGET` says.
  const Device* device = nullptr;
  std::optional<int> sm_count;
  std::string uuid;
  /// "procfs", "NVML", "CUDA driver", "device tree", "KFD", "sysctl" or "GPUATLAS_TARGET".
  std::string_view source;
};

struct Machine {
  std::vector<DetectedGpu> gpus;  ///< Those that a program started here could use, in its order.
  std::optional<names::Driver> driver;
  std::vector<toolkit::InstalledToolkit> toolkits;  ///< The first is the one in use.
  /// For the first GPU, the most capable target that the toolkit in use builds.
  std::optional<Target> best_target;
  advise::ArchList build;  ///< What to build, to serve every GPU of the first one's vendor.
  std::vector<std::string> notes;
};

struct DetectOptions {
  bool ask_driver = false;  ///< Ask NVIDIA's libraries even where the kernel's files settle the answer.
};

/// Throws `BadInput` only for a wrong `GPUATLAS_TARGET`. No GPU is an empty list.
Machine detect(Host& host = this_host(), DetectOptions options = {});

/// The first GPU, with a note if others differ from it. Throws `CannotTell` if there is none.
names::Gpu first_gpu(Host& host = this_host());

/// The first GPU of each target. Empty if there is none.
std::vector<names::Gpu> distinct_gpus(Host& host = this_host());

/// NVIDIA's driver, if there is one.
std::optional<names::Driver> installed_driver(Host& host = this_host());

}  // namespace gpuatlas::detect
