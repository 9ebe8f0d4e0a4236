#pragma once

#include <optional>

#include "gpuatlas/target.hpp"
#include "gpuatlas/version.hpp"

// What to change so that code loads. It is data, so that a test can apply it; advise/remedy_text.hpp words
// it.
namespace gpuatlas::loading {

/// Machine code to build, or to look for in another package.
struct Build {
  Target target;  ///< With the suffix that the code needs, under the name that those toolkits use.
  std::optional<Version> min_toolkit;
  std::optional<Version> max_toolkit;  ///< Later ones have dropped the GPU, or need a newer driver.
  /// The code was built for the `a` or `f` target of another GPU, and may use instructions that this one
  /// lacks.
  std::optional<Target> specific_to;

  friend bool operator==(const Build&, const Build&) = default;
};

/// At least one part is set, unless the GPU is neither NVIDIA's nor AMD's. If both are, both are needed.
struct Remedy {
  Target gpu;
  std::optional<Version> driver;  ///< The level to move to: that or later, unless it is the GPU's last.
  std::optional<Build> build;

  friend bool operator==(const Remedy&, const Remedy&) = default;
};

/// What a remedy has to work with. What is not known may be anything.
struct Situation {
  Target gpu;
  std::optional<Version> driver;   ///< A release or a level.
  std::optional<Version> toolkit;  ///< It is kept if it can do the job.
};

/// How to get machine code for the GPU. `built_for` is the target of the code at hand, if that has a suffix.
Remedy remedy_by_building(const Situation& situation, std::optional<Target> built_for = {});

/// How to load code that needs a driver of this level: by that driver, or by another build if the GPU's last
/// driver is older.
Remedy remedy_by_driver(const Situation& situation, Version level, std::optional<Target> built_for = {});

}  // namespace gpuatlas::loading
