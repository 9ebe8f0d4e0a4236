#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "gpuatlas/names/resolve.hpp"

// What a question is about: what the caller named, or else this machine.
namespace gpuatlas::detect {

/// Every GPU of every list.
std::vector<names::Gpu> named_gpus(std::span<const std::string> lists);

/// Without a name, `GPUATLAS_TARGET` or the first GPU. Throws `CannotTell` if there is none.
names::Gpu gpu_or_detected(const std::optional<std::string>& name);

/// Those that were named, or else every GPU of the machine. Empty if it has none.
std::vector<names::Gpu> gpus_or_any_detected(std::span<const std::string> lists);

/// Empty if none was named and the machine has none.
std::optional<names::Driver> driver_or_detected(const std::optional<std::string>& version);

}  // namespace gpuatlas::detect
