#pragma once

#include <optional>
#include <vector>

#include "gpuatlas/binary/container.hpp"
#include "gpuatlas/binary/source.hpp"

namespace gpuatlas::binary {

enum class Searched : std::uint8_t {
  data,
  host_file,  ///< A program or library, which may also keep PTX as a string.
  gpu_code,   ///< The file starts with a container or an image, so a fault in that throws `BadInput`.
};

/// Every container and bare image that starts in the first `length` bytes of `file`, in order, including the
/// empty ones. One pass, which steps over what it has recognised.
std::vector<Container> search(const Region& file, std::uint64_t length, const Depth& depth, Searched what);

/// The image of a PTX module, given its whole text.
Image read_ptx_module(std::string_view text, Budget& budget, const Depth& depth, PtxOrigin origin);

/// A container for an image that has none.
Container bare_container(Image image, std::uint64_t offset, std::uint64_t bytes);

}  // namespace gpuatlas::binary
