#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gpuatlas/compatibility.hpp"
#include "gpuatlas/names/resolve.hpp"
#include "gpuatlas/occupancy.hpp"

namespace gpuatlas::advise {

/// A nearby kernel that launches, or that keeps more warps resident.
struct FitChange {
  Kernel kernel;
  std::optional<Occupancy> occupancy;
  std::string text;  ///< "use at most 128 registers a thread".
};

struct Fit {
  names::Gpu gpu;
  Kernel kernel;  ///< With the block size that was chosen, if none was given.
  Answer launches = Answer::unknown;
  std::string_view unit = "SM";        ///< What the blocks are counted on: "SM", "CU" or "WGP".
  std::optional<Occupancy> occupancy;  ///< Empty if the limits of an SM are not known.
  std::optional<Resource> limited_by;
  std::vector<std::string> reasons;  ///< A sentence for each limit that binds.
  std::vector<FitChange> changes;
  std::vector<std::string> notes;
};

/// Whether the kernel launches there, and at what occupancy. With 0 threads the best block size is chosen.
/// `depth` is `blockDim.z`.
Fit fit(const names::Gpu& gpu, Kernel kernel, int depth = 1);

/// "49152", "49,152", "0xc000", "48K", "48 KiB", "1.5kb": K is 1024 however it is spelled. Throws `BadInput`.
int parse_byte_count(std::string_view text);

/// A whole number. Throws `BadInput`.
int parse_register_count(std::string_view text);

struct BlockShape {
  int threads = 0;
  int depth = 1;  ///< `blockDim.z`.
};

/// "256", or a block's shape: "16x16", "32,4,2", "(32, 4)". Throws `BadInput`.
BlockShape parse_block_shape(std::string_view text);

}  // namespace gpuatlas::advise
