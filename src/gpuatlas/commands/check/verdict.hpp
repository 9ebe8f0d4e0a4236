#pragma once

#include <set>

#include "gpuatlas/commands/check/check.hpp"
#include "gpuatlas/commands/check/ptx_modules.hpp"

namespace gpuatlas::commands {

/// One verdict for several things that must all load. With none, there is no image.
LoadVerdict combined(const std::set<LoadVerdict>& verdicts);

/// Judges the packages and groups of `result` on one GPU. It leaves the reasons and fixes empty.
GpuCheck check_on(const names::Gpu& gpu, const CheckResult& result, const PtxModules& ptx,
                  const CheckOptions& options);

/// Where no package has main code: unknown if something may yet run on a GPU, and otherwise no image.
LoadVerdict verdict_without_main_code(const CheckResult& result);

}  // namespace gpuatlas::commands
