#pragma once

#include <algorithm>
#include <string_view>

#include "gpuatlas/advise/acceptance.hpp"

namespace gpuatlas::advise {

/// What a use of PTX outside instructions needs. A test asks ptxas about each row.
struct DirectiveNeed {
  std::string_view name;  ///< As `ptx::Listener::directive` has it.
  Version ptx;
  int target = 0;  ///< 90 for sm_90 and later.
  int last_target = 0;
  Version refused_from = {};  ///< The toolkits that refuse it, if any do.
  Version refused_to = {};
};

// clang-format off
inline constexpr DirectiveNeed kDirectiveNeeds[] = {
    {".address_size 32", {}, 0, 89, {12, 1}, {99, 0}},
    {"text that is not ASCII", {}, 0, 0, {12, 8}, {13, 0}},
    {".common", {5, 0}},
    {"unsized parameter", {6, 0}},
    {".alias", {6, 3}},
    {".noreturn", {6, 4}},
    {"mask of an address", {7, 1}},
    {"label in a section", {7, 0}},
    {"mask of a constant", {7, 2}},
    {"difference of labels", {7, 5}},
    {"negative number in a section", {7, 5}},
    {".explicitcluster", {7, 8}, 90},
    {".maxclusterrank", {7, 8}, 90},
    {".reqnctapercluster", {7, 8}, 90},
    {".unified", {8, 0}, 90},
    {"large parameters", {8, 1}, 70},
    {".b128", {8, 3}, 70},
    {"used_bytes_mask", {8, 3}, 50},
    {".abi_preserve", {9, 0}, 80},
    {".abi_preserve_control", {9, 0}, 80},
    {".blocksareclusters", {9, 0}, 90},
    {"enable_smem_spilling", {8, 7}, 75},
    {"frequency", {9, 0}},
    {".language", {9, 2}},
    {".loc_intermediate", {9, 4}},
    {".minperctamemory", {9, 4}, 80},
    {".nv_intermediate_source_section", {9, 4}},
};
// clang-format on

/// Null if every target and version has it.
inline const DirectiveNeed* find_directive_need(std::string_view name) {
  const auto* found = std::find_if(std::begin(kDirectiveNeeds), std::end(kDirectiveNeeds),
                                   [&](const DirectiveNeed& need) { return need.name == name; });
  return found == std::end(kDirectiveNeeds) ? nullptr : found;
}

inline atlas::Support support_of(const DirectiveNeed& need, const atlas::Atlas& atlas) {
  ptx::Outcome bounds{.kind = ptx::Outcome::kAccepted,
                      .lowest_target = need.target,
                      .highest_target = need.last_target,
                      .min_ptx = need.ptx};
  for (const atlas::Release& release : atlas.releases()) {
    if (release.toolkit() >= need.refused_from && release.toolkit() <= need.refused_to)
      bounds.refused_by.push_back(release.toolkit());
  }
  atlas::Support support = everywhere(atlas);
  narrow(support, bounds, atlas);
  return support;
}

}  // namespace gpuatlas::advise
