#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "gpuatlas/base/progress.hpp"
#include "gpuatlas/binary/code_file.hpp"
#include "gpuatlas/binary/package.hpp"

namespace gpuatlas::binary {

/// In a file up to this size, every image is opened, as that takes no time to speak of.
inline constexpr std::uint64_t kAlwaysOpenedBytes = 4 << 20;
inline constexpr int kDeepestNesting = 8;

struct InspectOptions {
  Depth depth;
  Progress progress;  ///< In bytes.
  /// For a program or library, also read the libraries that it links.
  bool follow_links = false;
};

/// A file that may hold GPU code, and was not read.
struct Unread {
  std::string path;
  std::string reason;       ///< A clause with no full stop.
  bool damaged = false;     ///< As opposed to sound but of a kind that is not read, or missing.
  bool dependency = false;  ///< It is a library that the inspected file links.
  std::optional<std::size_t> package = {};
};

/// The GPU code in a file or folder.
struct Inventory {
  std::string path;
  Format format = Format::data;
  std::uint64_t bytes = 0;  ///< On disk.
  std::size_t files_read = 0;
  std::vector<Unread> unread;   ///< Sorted by path.
  std::vector<CodeFile> files;  ///< Those with GPU code, sorted by path.
  std::vector<Package> packages;
  bool links_compiler =
      false;  ///< It links a compiler, such as NVRTC, for kernels that are made at run time.
};

/// Reads a file, a folder or standard input (`-`). Nothing in it is loaded, run or written to disk. Throws
/// `BadInput` if the input itself is damaged or cannot be read, and `CannotTell` if it is of an unknown kind.
Inventory inspect(const std::filesystem::path& path, const InspectOptions& options = {});

/// The same for a file in memory.
Inventory inspect_bytes(std::string_view bytes, std::string name, const InspectOptions& options = {});

/// Throws `BadInput` if a member of an archive is damaged. A folder is not one thing, and may hold such a
/// file.
void require_undamaged(const Inventory& inventory);

/// The images of one kind for one target.
struct TargetTotal {
  Kind kind = Kind::cubin;
  Target target;
  std::string name;
  bool relocatable = false;
  std::size_t count = 0;
  std::uint64_t bytes = 0;
  std::uint64_t unpacked_bytes = 0;
};

/// Sorted by kind and target, the relocatable ones last.
std::vector<TargetTotal> totals_by_target(const Inventory& inventory);

}  // namespace gpuatlas::binary
