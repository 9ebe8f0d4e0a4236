#pragma once

#include <cstddef>
#include <gpuatlas/target.hpp>
#include <gpuatlas/version.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gpuatlas/ptx/static_memory.hpp"

namespace gpuatlas::atlas {
class Atlas;
}

namespace gpuatlas::advise {

struct PtxCheckOptions {
  std::vector<Target> gpus;
  /// The CUDA release that compiles the file. The newest in the atlas stands in for it, if the atlas lacks it
  /// or it is too old to read the file's `.target` and `.version`.
  std::optional<Version> toolkit;
};

/// Lines that hold the same instruction or directive, and what is to be said of them.
struct PtxLines {
  std::vector<std::size_t> lines;
  std::string text;  ///< As on the first of them.
  std::string reason;
};

struct PtxOnGpu {
  Target gpu;
  /// Each line that keeps the file off it, the `.target` line included.
  std::vector<PtxLines> blockers = {};
  /// A `.target` with which the file would run there, if as declared it does not.
  std::optional<Target> retarget = {};
};

struct PtxReport {
  std::string file;
  Target target;    ///< As declared.
  Version version;  ///< As declared.
  Version toolkit;  ///< The release that the answers are for.
  std::size_t instructions = 0;
  ptx::StaticMemory memory;

  std::vector<Target> offered;  ///< Every `.target` that the release reads, from the oldest in the atlas.
  std::vector<Target> chips;    ///< Every chip in the atlas.

  std::vector<Target> accepted;  ///< Each `.target` under which the whole file compiles.
  std::optional<Target> min_target;
  std::optional<Version> min_ptx;              ///< With `min_target`.
  std::optional<Version> min_ptx_as_declared;  ///< With the declared `.target`.
  std::vector<Target> reaches;                 ///< The chips that the file runs on as declared.
  std::vector<Target> could_reach;             ///< The same, with the best `.target` for each.
  std::vector<PtxLines> demands;               ///< What sets `min_target` and `min_ptx`.

  /// What the declared `.target` or `.version` does not allow. If there is any, the file loads nowhere.
  std::vector<PtxLines> errors;
  /// What the atlas cannot judge. If there is any, "it compiles" is not known.
  std::vector<PtxLines> open;

  std::vector<PtxOnGpu> gpus;
  std::vector<std::string> notes;
};

/// Reads a whole PTX module. Throws `ptx::SyntaxError` if it is broken.
PtxReport check_ptx(std::string_view text, const atlas::Atlas& atlas, const PtxCheckOptions& options = {});

}  // namespace gpuatlas::advise
