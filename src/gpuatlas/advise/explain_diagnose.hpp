#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "gpuatlas/advise/archs_read.hpp"
#include "gpuatlas/advise/explain.hpp"
#include "gpuatlas/advise/explain_scan.hpp"

// The kinds of error whose cause and fix are worked out from the tables. Not for other callers.
namespace gpuatlas::advise {

/// What the whole log says.
struct LogFacts : ExplainOptions {
  std::optional<Target> flag;        ///< The target that a compiler was given.
  std::set<std::string_view> tools;  ///< Whose messages or files show.
  const std::vector<LogHit>* hits = nullptr;

  bool has(std::string_view tool) const { return tools.contains(tool); }
  std::optional<Target> nvidia_gpu() const { return gpu && gpu->is_nvidia() ? gpu : std::nullopt; }
};

struct Diagnosis {
  /// Findings that differ only in their subjects are merged, and the subjects take the place of this mark.
  static constexpr std::string_view kSubjects = "\x01";

  Advice advice;
  std::string subject = {};
  bool harmless = false;
};

/// Nothing if, on a closer look, the message is not about a GPU target.
using Diagnoser = std::optional<Diagnosis>(const LogHit& hit, const LogFacts& facts);

// explain_toolchain.cpp
Diagnoser diagnose_unknown_target, diagnose_unknown_processor, diagnose_link_too_new,
    diagnose_deprecated_target;
// explain_ptx.cpp
Diagnoser diagnose_unknown_ptx_feature, diagnose_ptx_too_new, diagnose_ptx_too_old,
    diagnose_ptx_for_other_target;
// explain_lists.cpp
Diagnoser diagnose_bad_gencode, diagnose_cmake_list, diagnose_torch_arch;
// explain_instruction.cpp
Diagnoser diagnose_instruction_target, diagnose_instruction_floor, diagnose_instruction_ptx,
    diagnose_unknown_instruction;
// explain_limits.cpp
Diagnoser diagnose_static_shared, diagnose_shared_memory, diagnose_launch_bounds, diagnose_gpu_too_old;
// explain_runtime.cpp
Diagnoser diagnose_not_built, diagnose_no_kernel_image, diagnose_compiled_out, diagnose_ptx_newer_than_driver,
    diagnose_driver_too_old, diagnose_no_code_object, diagnose_amd_override;

std::optional<Target> target_in(const LogHit& hit, std::string_view name);
std::optional<Version> version_in(const LogHit& hit, std::string_view name);
/// Decimal, or hexadecimal after `0x`.
std::optional<std::int64_t> integer_in(const LogHit& hit, std::string_view name);

/// A driver that serves this CUDA release: "driver 575.51.03 (CUDA 12.9)".
std::string driver_for(Version cuda);

/// Where a JIT compiler's own ptxas is in the way, how to give it one of these releases.
std::string ptxas_advice(const LogFacts& facts, const std::string& releases);

}  // namespace gpuatlas::advise
