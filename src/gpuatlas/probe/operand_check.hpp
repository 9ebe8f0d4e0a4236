#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "gpuatlas/probe/engine.hpp"
#include "gpuatlas/probe/operand_samples.hpp"

namespace gpuatlas::probe {

/// What one variant of one slot did in the first sample.
struct Finding {
  std::size_t slot = 0;
  ptx::Variant variant;
  ptx::Outcome outcome = {};
  bool fails_alone = false;  ///< It ends a run of ptxas: by a crash, or an error in code generation.
};

struct OperandFindings {
  std::span<const Sample> samples;
  std::size_t slots = 0;
  std::vector<Finding> findings = {};
};

/// Compiles each variant in the other samples, and for other architectures and releases. Where ptxas does
/// otherwise than the outcome says, sets its `unsure_to`.
void check_findings(std::span<OperandFindings> operands, const std::vector<toolkit::Ptxas>& releases,
                    const atlas::Atlas& atlas, EngineOptions options);

}  // namespace gpuatlas::probe
