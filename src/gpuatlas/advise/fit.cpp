#include "gpuatlas/advise/fit.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace gpuatlas::advise {
namespace {

std::string shared_size(int bytes) {
  return bytes != 0 && bytes % 1024 == 0 ? fmt::format("{} bytes ({} KiB)", bytes, bytes / 1024)
                                         : fmt::format("{} bytes", bytes);
}

std::string why_block_is_refused(const Limits& sm, Kernel kernel, Resource resource) {
  if (resource == Resource::threads) {
    return fmt::format("A block has at most {} threads, and this one has {}.", sm.max_threads_per_block,
                       kernel.threads);
  }
  if (resource == Resource::shared_memory) {
    return fmt::format("A block gets at most {} of shared memory{}, and this one asks for {}.",
                       shared_size(sm.shared_per_block_optin),
                       sm.shared_per_block_optin > sm.shared_per_block ? ", even with the opt-in" : "",
                       shared_size(kernel.shared));
  }
  if (kernel.registers > sm.max_registers_per_thread) {
    return fmt::format("A thread has at most {} registers, and this kernel uses {}.",
                       sm.max_registers_per_thread, kernel.registers);
  }
  const int per_warp = detail::round_up(kernel.registers * sm.warp_size, sm.allocation.register_unit);
  int room = 0;
  while (detail::blocks_by_registers(sm, room + 1, kernel.registers) > 0) ++room;
  return fmt::format(
      "A warp takes {} registers after rounding, so the {} that a block may use hold {} warps, and this one "
      "has {}.",
      per_warp, sm.max_registers_per_block, room, (kernel.threads - 1) / sm.warp_size + 1);
}

std::string why_no_more_blocks(const Multiprocessor& on, Kernel kernel, const Occupancy& result,
                               Resource resource) {
  const Limits& sm = on.limits;
  switch (resource) {
    case Resource::threads:
      return fmt::format("The {} holds {} warps, and a block has {}.", on.name, result.max_warps_per_sm,
                         result.warps_per_sm / result.blocks_per_sm);
    case Resource::registers:
      return fmt::format("The {} has {} registers in {} equal parts, and a warp takes {} from one of them.",
                         on.name, sm.registers_per_sm, sm.allocation.register_partitions,
                         detail::round_up(kernel.registers * sm.warp_size, sm.allocation.register_unit));
    case Resource::shared_memory:
      return fmt::format("The {} has {} of shared memory, and a block takes {} after rounding{}.", on.name,
                         shared_size(sm.shared_per_sm),
                         shared_size(detail::round_up(kernel.shared + sm.allocation.shared_reserved,
                                                      sm.allocation.shared_unit)),
                         sm.allocation.shared_reserved == 0 ? "" : ", with the system's own 1 KiB");
    case Resource::blocks: break;
  }
  return fmt::format("The {} holds at most {} blocks, however small.", on.name, result.blocks_per_sm);
}

FitChange change_to(Kernel to, const Fit& fit) {
  std::vector<std::string> parts;
  if (to.threads != fit.kernel.threads) parts.push_back(fmt::format("{} threads a block", to.threads));
  if (to.registers != fit.kernel.registers)
    parts.push_back(fmt::format("at most {} registers a thread", to.registers));
  if (to.shared != fit.kernel.shared)
    parts.push_back(fmt::format("at most {} of shared memory", shared_size(to.shared)));
  return {to, occupancy(fit.gpu.target, to),
          fmt::format("use {}", fmt::join(parts, parts.size() > 2 ? ", " : " and "))};
}

Kernel within_block_limits(Kernel kernel, const Limits& sm) {
  return {std::min(kernel.threads, sm.max_threads_per_block), kernel.registers,
          std::min(kernel.shared, sm.shared_per_block_optin)};
}

void fit_on_multiprocessor(Fit& fit, const Multiprocessor& on) {
  const Occupancy result = occupancy(on, fit.kernel);
  fit.unit = on.name;
  fit.occupancy = result;
  fit.limited_by = result.limited_by;
  fit.launches = result.launches() ? Answer::yes : Answer::no;
  for (const Resource resource : kResources) {
    if (result.blocks_by(resource) != result.blocks_per_sm) continue;
    fit.reasons.push_back(result.launches() ? why_no_more_blocks(on, fit.kernel, result, resource)
                                            : why_block_is_refused(on.limits, fit.kernel, resource));
  }
  for (const std::optional<Kernel>& better :
       {with_one_more_block(on, fit.kernel), with_better_block_size(on, fit.kernel)}) {
    if (better) fit.changes.push_back(change_to(*better, fit));
  }
  if (fit.changes.empty() && !result.launches()) {
    const Kernel smaller = within_block_limits(fit.kernel, on.limits);
    fit.changes.push_back(
        change_to(occupancy(on, smaller).launches() ? smaller : *with_one_more_block(on, smaller), fit));
  }
  if (result.needs_opt_in) {
    fit.notes.push_back(fmt::format(
        "Shared memory over {} needs the opt-in: make it dynamic, and call cudaFuncSetAttribute(kernel, "
        "cudaFuncAttributeMaxDynamicSharedMemorySize, bytes) before the launch.",
        shared_size(on.limits.shared_per_block)));
  }
  if (on.name == "WGP")
    fit.notes.emplace_back("Blocks are counted on a workgroup processor (WGP) of two CUs, with waves of 32.");
  if (fit.kernel.registers == 0)
    fit.notes.emplace_back("Registers are left out of account; give them with --regs.");
}

/// Only a block's own limits are known, so the answer is no or cannot tell.
void fit_in_block_limits(Fit& fit, const Limits& sm) {
  const Kernel smaller = within_block_limits(fit.kernel, sm);
  if (smaller == fit.kernel) {
    fit.reasons.push_back(
        fmt::format("The block is within the limits of {}, but those of a whole core are not known.",
                    to_string(fit.gpu.target)));
    return;
  }
  fit.launches = Answer::no;
  fit.limited_by = smaller.threads != fit.kernel.threads ? Resource::threads : Resource::shared_memory;
  fit.reasons.push_back(why_block_is_refused(sm, fit.kernel, *fit.limited_by));
  fit.changes.push_back(change_to(smaller, fit));
}

/// The most `blockDim.z` on every NVIDIA GPU, from the CUDA programming guide. The other two may be 1,024.
constexpr int kDeepestBlock = 64;

void refuse_depth(Fit& fit, int depth) {
  if (fit.launches != Answer::no) {
    fit.changes = {{fit.kernel, fit.occupancy, "put the long side of the block in x or y"}};
    fit.reasons.clear();
    fit.launches = Answer::no;
    fit.limited_by = Resource::threads;
    fit.occupancy.reset();
  }
  fit.reasons.push_back(fmt::format("A block is at most {} threads deep (blockDim.z), and this one is {}.",
                                    kDeepestBlock, depth));
}

}  // namespace

Fit fit(const names::Gpu& gpu, Kernel kernel, int depth) {
  Fit result{.gpu = gpu, .kernel = kernel};
  if (!gpu.note.empty()) result.notes.push_back(gpu.note);
  const std::optional<Limits> of_block = limits(gpu.target);
  if (const std::optional<Multiprocessor> on = multiprocessor(gpu.target)) {
    if (kernel.threads == 0) {
      const int best = best_block_size(*on, kernel);
      result.kernel.threads = best != 0 ? best : on->limits.warp_size;
      result.notes.push_back(
          best != 0 ? fmt::format(
                          "No --threads was given; {} is the largest block with the highest occupancy.", best)
                    : "No --threads was given; no block size launches, not even one warp.");
    }
    fit_on_multiprocessor(result, *on);
  } else if (of_block) {
    fit_in_block_limits(result, *of_block);
  } else {
    result.reasons.push_back(fmt::format("The limits of {} are not known.", to_string(gpu.target)));
  }
  if (gpu.target.is_nvidia() && depth > kDeepestBlock) refuse_depth(result, depth);
  return result;
}

}  // namespace gpuatlas::advise
