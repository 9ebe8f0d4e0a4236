#pragma once

#include <cstdint>
#include <string_view>

#include "gpuatlas/binary/source.hpp"

namespace gpuatlas::binary {

/// `elf` and `pe` are host files; `data` is anything that is not recognised.
enum class Format : std::uint8_t {
  data,
  ptx,
  cubin,
  code_object,
  tile_ir,
  spirv,
  fatbin,
  bundle,
  kpack,
  elf,
  pe,
  archive,  ///< Of `ar`: a static library or a Debian package.
  zip,
  tar,
  compressed,
  rpm,
  folder
};

constexpr std::string_view format_name(Format format) {
  constexpr std::string_view kNames[] = {
      "data", "ptx", "cubin",   "code-object", "tile-ir", "spirv",      "fatbin", "bundle", "kpack",
      "elf",  "pe",  "archive", "zip",         "tar",     "compressed", "rpm",    "folder"};
  return kNames[static_cast<int>(format)];
}

/// By its contents, never by its name. Throws `CannotTell` for a kind of archive that is not read.
Format detect_format(const Region& file);

/// Of a file whose format is `data`: whether its start shows that it is no GPU code and holds none in a
/// packed form. That is so for text, and for programs of machines that have neither CUDA nor ROCm.
bool is_plainly_irrelevant(const Region& file);

}  // namespace gpuatlas::binary
