#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace gpuatlas::binary {

/// What four bytes may be the start of.
enum class Signature : std::uint8_t { fatbin, zstd, elf, bundle, packed_bundle, offload, ptx };

inline constexpr std::size_t kSignatureBytes = 4;

struct SignatureHit {
  std::size_t offset = 0;
  Signature signature = Signature::fatbin;
};

/// The first signature that lies wholly within the bytes. One pass, at the speed of memory.
std::optional<SignatureHit> find_signature(std::string_view bytes);

}  // namespace gpuatlas::binary
