#pragma once

#include <optional>
#include <string>

#include "gpuatlas/target.hpp"
#include "gpuatlas/version.hpp"

// Which NVIDIA drivers run which GPU. A driver's level is the CUDA version that it serves.
namespace gpuatlas::loading {

/// Of a driver (580.65.06). A CUDA version stands for itself.
Version cuda_level(Version driver);

/// The first level that knows the chip, under any of its names.
std::optional<Version> first_driver_level(Target gpu);

/// The last level that runs the GPU, if drivers have dropped it.
std::optional<Version> last_driver_level(Target gpu);

/// Before Thor, a Jetson's driver is numbered apart from those in the tables: 540.4.0 comes with CUDA 12.6,
/// where a desktop driver of that number serves 12.2. Its `cuda_level` is only a lower bound.
bool is_jetson_driver(Target gpu, Version driver);

/// The lowest Linux driver of a level, if the tables have it.
std::optional<Version> lowest_driver(Version level);

/// "570.26 (CUDA 12.8)".
std::string driver_serving(Version level);

}  // namespace gpuatlas::loading
