#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "gpuatlas/binary/container.hpp"
#include "gpuatlas/binary/format.hpp"
#include "gpuatlas/binary/kpack.hpp"

namespace gpuatlas::binary {

/// A file, or a member of an archive, that holds no other files.
struct CodeFile {
  std::string path;  ///< Below what was inspected; `lib/a.a(b.o)` for a member of a static archive.
  Format format = Format::data;
  bool linked = false;  ///< A host library or program, as opposed to an object.
  std::uint64_t bytes = 0;
  std::vector<Container> containers;
  /// The major release of the CUDA runtime that it links, where its dynamic table was within reach.
  std::optional<Version> runtime;
  std::optional<KpackReference> kpack;  ///< If its code objects were split out of it.
  std::optional<std::string> archive;   ///< The path of the static archive that it is a member of.
  std::optional<std::size_t> package;   ///< In `Inventory::packages`.
  bool dependency = false;              ///< It is a library that the inspected file links.

  bool is_host_file() const { return format == Format::elf || format == Format::pe; }
};

/// Finds the GPU code in a file that is no archive, on `jobs` threads. Offsets count from its start.
CodeFile read_code_file(const Region& file, Format format, const Depth& depth, unsigned jobs);

}  // namespace gpuatlas::binary
