#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "gpuatlas/advise/archs_read.hpp"

// Sentences about targets and toolkits that `archs` and `explain` both say.
namespace gpuatlas::advise {

/// "sm_70, sm_72 and sm_75".
std::string target_names(std::span<const Target> targets);

/// "CUDA 12.8 or later", "CUDA 9.0 to 12.9", or that it is newer than the tables.
std::string toolkit_range(Target target);

/// Why a toolkit refuses these NVIDIA targets. With no toolkit known, the reason is that for which any would.
std::vector<Advice> toolkit_refusals(std::span<const Target> targets, std::optional<Version> toolkit);

/// The newest base target of this toolkit whose PTX reaches the GPU.
std::optional<Target> newest_ptx_for(Target gpu, Version toolkit);

}  // namespace gpuatlas::advise
