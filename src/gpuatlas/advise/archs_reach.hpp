#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "gpuatlas/advise/archs_read.hpp"
#include "gpuatlas/loading/load.hpp"

namespace gpuatlas::advise {

using loading::LoadVerdict;

/// What a GPU does with a build.
struct Reach {
  Target gpu;
  LoadVerdict verdict = LoadVerdict::no_image;
  std::optional<binary::Image> image;  ///< The one that the driver picks.
  std::string reason;
  std::string fix;  ///< Empty if it runs.
};

/// With no driver, one that is new enough for both the toolkit and the GPU.
Reach reach(const Reading& list, Target gpu, Version toolkit, std::optional<Version> driver = std::nullopt);

/// The same for each chip of the list's vendor, from Maxwell or gfx900 on, or from the list's oldest.
std::vector<Reach> reach_of_all(const Reading& list, Version toolkit, std::optional<Version> driver);

/// An image that can go without any GPU being lost.
struct Redundancy {
  Target target;
  bool ptx = false;
  /// No GPU would load it. Otherwise GPUs that do would fall back on another cubin.
  bool unused = false;
  std::string reason;
};

std::vector<Redundancy> redundancies(const Reading& list, Version toolkit);

/// The fewest base targets that give each GPU machine code, with PTX for those that the toolkit cannot build.
/// A GPU that is too old for the toolkit keeps its own target, which the toolkit then refuses.
ArchList shortest_list(std::span<const Target> gpus, Version toolkit);

}  // namespace gpuatlas::advise
