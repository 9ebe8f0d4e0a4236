#pragma once

#include <span>
#include <string_view>

#include "gpuatlas/ptx/instruction.hpp"

namespace gpuatlas::ptx {

/// Whether ptxas takes these odd operands turns on more than the survey varies: a guard, another operand,
/// a value, or chance. Returns which, or nothing. `items` are the instruction's, resolved.
std::string_view doubt_about(const Instruction& instruction, std::span<const Item> items);

}  // namespace gpuatlas::ptx
