#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "gpuatlas/binary/container.hpp"
#include "gpuatlas/binary/source.hpp"

// ROCm's kpack archives, which hold the code objects that were split out of its libraries.
namespace gpuatlas::binary {

inline constexpr std::string_view kKpackMagic = "KPAK";

/// What a split library keeps in place of its code objects.
struct KpackReference {
  std::string name;  ///< Under which archives list its code.
  /// Where the archives are, relative to the library. A `*` stands for the GPU's target.
  std::vector<std::string> patterns;
};

/// From the contents of the section `.rocm_kpack_ref`.
KpackReference read_kpack_reference(Bytes section);

/// A container for each bundle of each library, with `source` as the archive lists it: "lib/libfoo.so#0".
std::vector<Container> read_kpack(const Region& file);

}  // namespace gpuatlas::binary
