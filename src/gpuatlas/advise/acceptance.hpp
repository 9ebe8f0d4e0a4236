#pragma once

#include <span>
#include <string>
#include <vector>

#include "gpuatlas/atlas/atlas.hpp"
#include "gpuatlas/ptx/matcher.hpp"

namespace gpuatlas::advise {

/// Every target of every release, each from the `.version` that first has it.
atlas::Support everywhere(const atlas::Atlas& atlas);

/// Narrows `support` to what a measured operand, or a directive, allows.
void narrow(atlas::Support& support, const ptx::Outcome& bounds, const atlas::Atlas& atlas);

/// Widens `support` to where either is accepted.
void widen(atlas::Support& support, const atlas::Support& other);

/// Where one reading is accepted. A doubt makes that `unknown` instead.
atlas::Support support_of(const ptx::Reading& reading, const atlas::Atlas& atlas);

/// Where any of them is. There must be one.
atlas::Support support_of(std::span<const ptx::Reading> readings, const atlas::Atlas& atlas);

/// Whether the instruction is malformed, and this release is known not to overlook that.
bool is_mistake(const ptx::Match& match, std::size_t release, const atlas::Atlas& atlas);

/// The lowest `.version` that takes it on any of these targets.
std::optional<Version> lowest_ptx(const atlas::Support& support, atlas::TargetMask among);

/// The targets whose PTX can be compiled for this GPU.
atlas::TargetMask targets_for(Target gpu, const atlas::Atlas& atlas);

/// Of those in `among` that can be compiled for the GPU: the newest, with the least suffix.
std::optional<Target> best_for(Target gpu, atlas::TargetMask among, const atlas::Atlas& atlas);

}  // namespace gpuatlas::advise
