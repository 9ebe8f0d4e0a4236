#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gpuatlas/target.hpp"
#include "gpuatlas/version.hpp"

namespace gpuatlas::binary {

/// `unknown` is an entry of a fatbin whose kind has no description that we know of.
enum class Kind : std::uint8_t { cubin, ptx, lto, amdgpu, tile_ir, spirv, unknown };
enum class Compression : std::uint8_t { none, lz4, zstd, zlib };

/// The target under which HIP keeps SPIR-V, for its runtime to compile.
inline constexpr std::string_view kAmdSpirv = "amdgcnspirv";

/// GPU code for one target.
struct Image {
  Kind kind = Kind::cubin;
  Target target;
  std::optional<Version> ptx_version;  ///< PTX: its `.version`.
  /// A cubin: the toolkit that built it. Unless the image was opened, the oldest that can have. Tile IR:
  /// the version of its bytecode, which is numbered as toolkits are.
  std::optional<Version> toolkit;
  Compression compression = Compression::none;
  bool relocatable = false;     ///< Input for a device link.
  bool debug = false;           ///< Built with `-G`.
  bool obfuscated = false;      ///< Only NVIDIA's tools can unpack it.
  bool self_contained = false;  ///< A cubin that was opened, and needs no symbol from another.
  bool empty = false;           ///< It was opened, and defines no kernel, function or variable.

  std::uint64_t offset = 0;  ///< Of its bytes in the file; of its bundle, if that is compressed.
  std::uint64_t bytes = 0;   ///< As stored. In a compressed bundle: its share of the bundle.
  std::uint64_t unpacked_bytes = 0;

  /// The name in the file, if `target` is empty because the tables lack it or it is no GPU (`amdgcnspirv`).
  std::string foreign_target;
  std::vector<std::string> kernels;  ///< Mangled. Only if the image was opened.
  /// What `PtxReader::read` returned for it.
  std::optional<std::size_t> ptx_report;

  bool is_machine_code() const { return kind == Kind::cubin || kind == Kind::amdgpu; }
  /// No vendor for SPIR-V outside a HIP bundle, which any may run.
  Vendor vendor() const {
    if (kind == Kind::spirv) return foreign_target == kAmdSpirv ? Vendor::amd : Vendor::none;
    return kind == Kind::amdgpu ? Vendor::amd : Vendor::nvidia;
  }

  std::string target_name() const { return target == Target{} ? foreign_target : to_string(target); }
};

constexpr std::string_view kind_name(Kind kind) {
  constexpr std::string_view kNames[] = {"cubin", "ptx", "lto", "amdgpu", "tile-ir", "spirv", "unknown"};
  return kNames[static_cast<int>(kind)];
}

constexpr std::string_view compression_name(Compression compression) {
  constexpr std::string_view kNames[] = {"none", "lz4", "zstd", "zlib"};
  return kNames[static_cast<int>(compression)];
}

}  // namespace gpuatlas::binary
