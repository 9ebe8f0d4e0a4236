#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "gpuatlas/binary/image.hpp"

namespace gpuatlas::binary {

/// `bare` is one image with nothing around it.
enum class Packaging : std::uint8_t { fatbin, bundle, kpack, bare };

constexpr std::string_view packaging_name(Packaging packaging) {
  constexpr std::string_view kNames[] = {"fatbin", "bundle", "kpack", "bare"};
  return kNames[static_cast<int>(packaging)];
}

/// The same code for several targets, of which the driver picks one.
struct Container {
  Packaging packaging = Packaging::fatbin;
  std::uint64_t offset = 0;
  std::uint64_t bytes = 0;  ///< With headers and padding.
  std::string section;      ///< Of the host file, if it has sections.
  std::string source;       ///< The name of the source file, if it was recorded.
  std::vector<Image> images;
  std::string kernel;  ///< One of its kernels, mangled, if the container was opened or sampled.

  /// The copy that `-rdc` leaves for the device link.
  bool for_device_link() const { return section == "__nv_relfatbin" || section == "__nv_rel"; }
};

enum class PtxOrigin : std::uint8_t { file, string, fatbin };

/// Lets the caller judge PTX text while it is at hand. Both functions may be called from any thread.
struct PtxReader {
  /// Whether to read this PTX entry of a container. More images can only turn a yes into a no.
  std::function<bool(std::size_t entry, std::span<const Image> container)> wanted;
  /// Is given every PTX file and string, and the entries that are wanted.
  std::function<std::optional<std::size_t>(std::string_view text, PtxOrigin origin)> read;
};

/// How far to read beyond the headers of containers.
struct Depth {
  /// Unpack every image, check it, and list its kernels.
  bool open = false;
  /// Otherwise: the fatbin entries up to this unpacked size.
  std::uint64_t open_up_to = 0;
  /// Of the rest: picks the cubins of which to unpack enough to learn the exact toolkit.
  std::function<bool(const Image&)> identify;
  /// In each file, learn one kernel's name for each list of targets, and one toolkit for each target.
  bool sample = false;
  PtxReader ptx;
};

/// What an image costs in a `Budget`, so that their number is bounded too.
inline constexpr std::uint64_t kImageCost = 4096;

}  // namespace gpuatlas::binary
