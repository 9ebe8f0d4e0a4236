#pragma once

#include <optional>
#include <string_view>

#include "gpuatlas/binary/container.hpp"
#include "gpuatlas/binary/source.hpp"

// LLVM's offload binaries, which OpenMP and clang's new driver keep in `.llvm.offloading`.
namespace gpuatlas::binary {

inline constexpr std::string_view kOffloadMagic = "\x10\xff\x10\xad";

/// The bitcode or SPIR-V that the offload binary at the start of `rest` holds. Nothing if the magic is there
/// by chance, or if it holds machine code or PTX, which a search finds by their own signatures.
std::optional<Container> read_offload_binary(const Region& rest);

}  // namespace gpuatlas::binary
