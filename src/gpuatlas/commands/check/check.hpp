#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "gpuatlas/advise/ptx_check.hpp"
#include "gpuatlas/advise/remedy_text.hpp"
#include "gpuatlas/binary/inventory.hpp"
#include "gpuatlas/compatibility.hpp"
#include "gpuatlas/loading/main_code.hpp"
#include "gpuatlas/names/resolve.hpp"

// Will these files, packages or this environment load on those GPUs?
namespace gpuatlas::commands {

using loading::LoadVerdict;

struct CheckOptions {
  std::vector<names::Gpu> gpus;         ///< With none, a survey of common GPUs.
  std::optional<names::Driver> driver;  ///< With none, a new enough one.
  /// The GPUs are all that the machine has, so those of a vendor for which there is no code are left out.
  bool gpus_detected = false;
  std::vector<std::string> ignore;  ///< Patterns for the files and packages that do not count.
  bool strict = false;              ///< Every part must load, not only the main code.
  bool require_native = false;      ///< Code that loads only by JIT is a no.
  bool verify = false;              ///< Unpack and check every image, however large the file.
  Progress progress;
  const atlas::Atlas* atlas = nullptr;  ///< For the instructions of PTX. Default: the shipped one.
};

/// What gets a verdict of its own: a package, an input with no metadata, or files that no package lists.
struct CheckedPackage {
  std::string name;
  std::optional<binary::Package> metadata;
  advise::Audience::Role reader = advise::Audience::Role::either;
  bool in_environment = false;
  bool links_compiler = false;
  std::size_t first_group = 0;  ///< Its groups are a run of `CheckResult::groups`.
  std::size_t group_count = 0;
  std::vector<binary::Unread> unread;  ///< Only what could change its verdict.
  /// The packages that depend on it, directly or not, as places in `CheckResult::packages`.
  std::vector<std::size_t> needed_by;
};

/// The parts of one file that hold the same targets and do not load, or may not.
struct Miss {
  std::size_t group = 0;  ///< The first of their groups.
  std::size_t parts = 0;
  std::string kernel;  ///< One of theirs, mangled; empty if none is known.
};

struct PackageVerdict {
  std::size_t package = 0;
  LoadVerdict verdict = LoadVerdict::no_image;  ///< Of its own main code.
  std::optional<Version> min_cuda;              ///< The lowest level of driver with which that loads.
  std::vector<Miss> failures;                   ///< The most telling first.
  std::vector<Miss> gaps;                       ///< The largest first.
  std::optional<loading::Remedy> remedy;
  std::vector<std::size_t> needs_failing;  ///< The failing packages that it depends on.
};

struct PartCounts {
  std::size_t native = 0;
  std::size_t jit = 0;
  std::size_t failing = 0;
  std::size_t unknown = 0;
  std::size_t gaps = 0;
};

struct GpuCheck {
  names::Gpu gpu;
  LoadVerdict verdict = LoadVerdict::no_image;
  Answer answer = Answer::no;
  std::vector<loading::Outcome> outcomes;  ///< One for each group.
  std::vector<PackageVerdict> packages;  ///< Those with main code or unread files, and those at fault first.
  std::vector<Miss> gaps;                ///< Of all packages.
  PartCounts parts;
  /// The lowest driver with which everything loads, as a level and as a release. Neither is known if no
  /// driver would do, and a Jetson has only the level.
  std::optional<Version> min_cuda;
  std::optional<Version> min_driver;
  std::vector<std::string> reasons;
  std::vector<std::string> fixes;
};

struct CheckResult {
  std::string path;
  binary::Format format = binary::Format::data;
  std::optional<names::Driver> driver;
  std::vector<CheckedPackage> packages;
  bool by_package = false;  ///< The input is an environment, or holds several packages.
  std::vector<loading::PartGroup> groups;
  std::vector<GpuCheck> gpus;
  bool survey = false;                          ///< No GPU was asked about.
  LoadVerdict verdict = LoadVerdict::no_image;  ///< Over all of `gpus`.
  /// Whether the main code loads on every GPU; for a survey, whether any loads on any.
  Answer answer = Answer::no;
  std::vector<std::string> reasons;  ///< Of all GPUs.
  std::vector<std::string> fixes;
  std::vector<std::string> notes;
  std::optional<advise::PtxReport> ptx;  ///< If the one input is PTX.
};

/// Each path is a file, a folder or standard input (`-`). Throws `BadInput` if a lone one is damaged.
CheckResult check(std::span<const std::filesystem::path> paths, const CheckOptions& options);
CheckResult check(const std::filesystem::path& path, const CheckOptions& options);

/// The same for a file in memory.
CheckResult check_bytes(std::string_view bytes, std::string name, const CheckOptions& options);

/// The same for the active venv or conda environment. Throws `CannotTell` if there is none.
CheckResult check_environment(const CheckOptions& options);

/// The same for what has been read already. The lines of its PTX are not judged.
CheckResult check_inventory(const binary::Inventory& inventory, const CheckOptions& options);

}  // namespace gpuatlas::commands
