#pragma once

#include <optional>
#include <string_view>

#include "gpuatlas/binary/container.hpp"
#include "gpuatlas/binary/source.hpp"

// Clang's offload bundles, in which HIP keeps its code objects.
namespace gpuatlas::binary {

inline constexpr std::string_view kBundleMagic = "__CLANG_OFFLOAD_BUNDLE__";
inline constexpr std::string_view kPackedBundleMagic = "CCOB";
inline constexpr std::string_view kBitcodeMagic = "BC\xc0\xde";

/// The bundle, plain or packed, at the start of `rest`. Nothing if the magic is there by chance; a fault
/// after a sound start throws `BadInput`, and so does every fault if it is `certain`.
std::optional<Container> read_bundle(const Region& rest, const Depth& depth, bool certain);

/// The image that an ID such as `hipv4-amdgcn-amd-amdhsa--gfx90a:xnack-` names. Nothing for the host's.
std::optional<Image> image_of_bundle_id(std::string_view id);

/// The image for a target that AMD's tools name `gfx90a:xnack-` or `amdgcnspirv`.
Image amd_image(std::string_view name);

}  // namespace gpuatlas::binary
