#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "gpuatlas/binary/code_file.hpp"
#include "gpuatlas/binary/file_names.hpp"

// A part is what a driver loads in one piece: a container, or all the bare images of a host file, among which
// the program itself picks.
namespace gpuatlas::loading {

enum class PartRole : std::uint8_t {
  registered,  ///< The compiler's start-up code hands it to the runtime, and any call may launch its kernels.
  embedded,    ///< A host file keeps it among its data, and loads it only by a call of its own.
  stand_alone,  ///< It is a file of its own.
  unlinked,     ///< Relocatable code that has not been through the device link.
  relinkable,   ///< Its copy in a linked file, which the driver may link again if no linked cubin fits.
};

/// Parts of one file that hold the same targets, and so share every verdict.
struct PartGroup {
  std::string file;    ///< Below what was checked; empty for the file itself.
  std::string module;  ///< What is built as a whole: the file, or the static archive that holds it.
  binary::NameKind name_kind = binary::NameKind::other;
  bool in_object = false;   ///< Its file is input for a host link.
  bool dependency = false;  ///< Its file is a library that the checked file links.
  PartRole role = PartRole::registered;
  std::vector<binary::Image> images;   ///< Of the first part.
  std::vector<std::uint64_t> offsets;  ///< One for each part.
  std::uint64_t bytes = 0;             ///< The largest image of each part, unpacked, in all.
  std::string example;                 ///< A kernel or source file of theirs, if one is known.
  std::optional<Version> runtime;      ///< The release of the CUDA runtime that the file links.

  /// Built for one generation of GPUs, or with `a` and `f` targets alone.
  bool is_specialised() const;
};

/// Groups the parts of one file. `keep_empty` keeps those that define nothing, like the cubin that nvcc's
/// link step adds, which are otherwise left out of a host file.
std::vector<PartGroup> parts_of(const binary::CodeFile& file, bool keep_empty);

/// Whether all of its images are known to define nothing.
bool is_empty(const binary::Container& container);

/// How many generations of GPUs the images are for: NVIDIA's major versions, or AMD's architectures.
std::size_t generations(std::span<const binary::Image> images);

/// Whether every image is for an `a` or `f` target.
bool has_only_suffixes(std::span<const binary::Image> images);

}  // namespace gpuatlas::loading
