#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "gpuatlas/binary/image.hpp"
#include "gpuatlas/loading/remedy.hpp"

// What a driver does with one container of images.
namespace gpuatlas::loading {

/// `partial` is for several containers, of which only some load.
enum class LoadVerdict : std::uint8_t { native, jit, partial, no_image, driver_too_old, unknown };

/// "native", "no-image", ...
std::string_view verdict_name(LoadVerdict verdict);

constexpr bool loads(LoadVerdict verdict) {
  return verdict == LoadVerdict::native || verdict == LoadVerdict::jit;
}
constexpr bool fails(LoadVerdict verdict) { return !loads(verdict) && verdict != LoadVerdict::unknown; }

struct Load {
  LoadVerdict verdict = LoadVerdict::no_image;
  std::optional<std::size_t> image;  ///< The one that the driver picks, whether or not it then loads.
  std::string reason;                ///< Whole sentences.
  std::optional<Remedy> remedy;
  std::string advice;                  ///< Whole sentences, where the fix is neither a driver nor a build.
  std::optional<Version> needs_level;  ///< The lowest level of driver that loads that image on this GPU.

  /// It fails because none of its targets reaches the GPU, as opposed to by its driver or its contents.
  bool lacks_target() const { return verdict == LoadVerdict::no_image && !image; }
};

/// The driver picks the closest machine code, or else the closest code that it can compile, and does not try
/// another if that one is too new for it. An image needs only its `kind` and `target`; what else it states is
/// checked. With no driver known, it is the newest that runs the GPU. `runtime` is the release of the CUDA
/// runtime that the code is linked with.
Load load(std::span<const binary::Image> images, const Situation& situation,
          std::optional<Version> runtime = {});

/// Only the image that it picks.
std::optional<std::size_t> picked_image(std::span<const binary::Image> images, const Situation& situation);

/// The `a` or `f` target that a build of the same code for this GPU has to match. Nothing if it has plain
/// code from sm_90 on, where there is a choice.
std::optional<Target> specific_target(std::span<const binary::Image> images, Target gpu);

/// "cubin sm_80 sm_90, PTX sm_90".
std::string describe_images(std::span<const binary::Image> images);

}  // namespace gpuatlas::loading
