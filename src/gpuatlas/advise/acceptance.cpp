#include "gpuatlas/advise/acceptance.hpp"

#include <algorithm>
#include <utility>

#include "gpuatlas/toolkit.hpp"

namespace gpuatlas::advise {

using atlas::bit;
using atlas::Support;
using atlas::TargetMask;

Support everywhere(const atlas::Atlas& atlas) {
  Support support;
  for (const atlas::Release& release : atlas.releases())
    support.releases.push_back({.accepted = release.targets});
  for (std::size_t i = 0; i < atlas.targets().size(); ++i)
    support.min_ptx[i] = min_ptx(atlas.targets()[i]).value_or(Version{});
  return support;
}

void narrow(Support& support, const ptx::Outcome& bounds, const atlas::Atlas& atlas) {
  TargetMask within = 0;
  for (std::size_t i = 0; i < atlas.targets().size(); ++i) {
    if (bounds.allows(atlas.targets()[i])) within |= bit(i);
    if (support.min_ptx[i] != Version{}) support.min_ptx[i] = std::max(support.min_ptx[i], bounds.min_ptx);
  }
  const Version newest = ptx::VariantTable::shipped().newest_release();
  for (std::size_t i = 0; i < support.releases.size(); ++i) {
    const atlas::Release& release = atlas.releases()[i];
    const Version toolkit = std::min(release.toolkit(), newest);
    Support::InRelease& in = support.releases[i];
    if (toolkit <= bounds.unsure_to) {
      in.unknown |= std::exchange(in.accepted, 0);
      continue;
    }
    const bool refuses = bounds.kind == ptx::Outcome::kRejected || !bounds.allows(toolkit, release.ptx);
    in.accepted &= refuses ? 0 : within;
    in.unknown &= refuses ? 0 : within;
  }
}

void widen(Support& support, const Support& other) {
  const TargetMask mine = support.ever_accepted();
  const TargetMask theirs = other.ever_accepted();
  for (std::size_t i = 0; i < atlas::kMaxTargets; ++i) {
    if ((theirs & bit(i)) != 0 && ((mine & bit(i)) == 0 || other.min_ptx[i] < support.min_ptx[i]))
      support.min_ptx[i] = other.min_ptx[i];
  }
  for (std::size_t i = 0; i < support.releases.size(); ++i) {
    Support::InRelease& in = support.releases[i];
    in.accepted |= other.releases[i].accepted;
    in.unknown = (in.unknown | other.releases[i].unknown) & ~in.accepted;
    in.faults = (in.faults | other.releases[i].faults) & ~in.accepted;
  }
}

Support support_of(const ptx::Reading& reading, const atlas::Atlas& atlas) {
  std::optional<Support> support = atlas.find_all(reading.witnesses);
  const bool sure = support && reading.sure;
  if (!support) support = everywhere(atlas);
  for (const ptx::Outcome& bounds : reading.bounds) narrow(*support, bounds, atlas);
  for (Support::InRelease& in : support->releases) {
    if (reading.faults) in.faults |= std::exchange(in.accepted, 0);
    if (!sure) in.unknown |= std::exchange(in.accepted, 0);
  }
  return std::move(*support);
}

Support support_of(std::span<const ptx::Reading> readings, const atlas::Atlas& atlas) {
  Support support = support_of(readings.front(), atlas);
  for (const ptx::Reading& reading : readings.subspan(1)) widen(support, support_of(reading, atlas));
  return support;
}

bool is_mistake(const ptx::Match& match, std::size_t release, const atlas::Atlas& atlas) {
  return match.readings.empty() ||
         (match.overlooked && support_of(match.readings, atlas).releases[release].unknown == 0);
}

std::optional<Version> lowest_ptx(const Support& support, TargetMask among) {
  std::optional<Version> lowest;
  for (std::size_t i = 0; i < atlas::kMaxTargets; ++i) {
    const Version ptx = support.min_ptx[i];
    if ((among & bit(i)) != 0 && ptx != Version{}) lowest = std::min(lowest.value_or(ptx), ptx);
  }
  return lowest;
}

TargetMask targets_for(Target gpu, const atlas::Atlas& atlas) {
  TargetMask mask = 0;
  for (std::size_t i = 0; i < atlas.targets().size(); ++i) {
    if (compiles_for(atlas.targets()[i].renamed(), gpu.renamed().most_capable())) mask |= bit(i);
  }
  return mask;
}

std::optional<Target> best_for(Target gpu, TargetMask among, const atlas::Atlas& atlas) {
  std::optional<Target> best;
  for (const Target target : atlas.targets_in(among & targets_for(gpu, atlas))) {
    if (!best || target.renamed().number > best->renamed().number || target == best->renamed()) best = target;
  }
  return best;
}

}  // namespace gpuatlas::advise
