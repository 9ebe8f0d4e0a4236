#pragma once

#include <string>
#include <vector>

#include "gpuatlas/atlas/atlas.hpp"
#include "gpuatlas/probe/engine.hpp"
#include "gpuatlas/ptx/rule.hpp"
#include "gpuatlas/ptx/variants.hpp"

namespace gpuatlas::probe {

/// Measures what else ptxas takes in each operand of the rules (ptx/variants.hpp). `atlas` holds the verdicts
/// of these releases on the rules' forms. What `known` holds for the very same releases and samples is taken
/// from there. Returns the text of a `ptx::VariantTable`.
std::string survey_operands(const std::vector<toolkit::Ptxas>& releases, const std::vector<ptx::Rule>& rules,
                            const atlas::Atlas& atlas, const ptx::VariantTable* known,
                            EngineOptions options = {});

}  // namespace gpuatlas::probe
