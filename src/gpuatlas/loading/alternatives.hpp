#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "gpuatlas/version.hpp"

// Packages ship one file for each CUDA or ROCm release, or for each target, and open one of them at run time.
namespace gpuatlas::loading {

struct AlternativeName {
  /// The path with each release and target masked. Files with the same pattern are alternatives.
  std::string pattern;
  std::optional<Version> cuda;  ///< The CUDA release that the path names.
};

/// Knows `cuda126`, `cu12`, `cuda_v12`, `cuda-12.8`, `rocm64`, `sm90a`, `sm_80`, `compute_75` and `gfx90a`.
AlternativeName alternative_name(std::string_view path);

}  // namespace gpuatlas::loading
