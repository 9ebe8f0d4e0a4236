#pragma once

#include <cstddef>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>

#include "gpuatlas/os/descriptor.hpp"

// Reading and writing files. Wherever a file is read, `-` is standard input. Every failure is a `BadInput`
// that names the path and the cause.
namespace gpuatlas::os {

/// The limit for inputs that are held whole: instructions, lists and saved results.
inline constexpr std::size_t kLongestText = std::size_t{256} << 20;

/// A file or pipe that is read from its start to its end.
class InputStream {
 public:
  explicit InputStream(const std::filesystem::path& path);

  /// The size of a regular file; 0 for a pipe or a device.
  std::size_t size() const;

  /// Fills `out` unless the input ends first, and returns the count.
  std::size_t read(std::span<char> out);

  /// Everything that is left. Input longer than `limit` is refused as soon as that shows.
  std::string read_all(std::size_t limit);

  const std::filesystem::path& path() const { return path_; }
  int descriptor() const { return file_.get(); }

 private:
  std::filesystem::path path_;
  Descriptor file_;
};

/// A copy of the file's bytes.
std::string read_file(const std::filesystem::path& path, std::size_t limit = kLongestText);

/// The path, or "standard input" for `-`.
std::string input_name(const std::filesystem::path& path);

bool is_folder(const std::filesystem::path& path);

/// Whether both name one regular file.
bool is_same_file(const std::filesystem::path& input, const std::filesystem::path& output);

/// Replaces the file in one step: it holds the old bytes or the new, never a part. A device, a pipe or a file
/// that is already open as the program's output, such as /dev/stdout, is written to and not replaced.
void write_file(const std::filesystem::path& path, std::string_view bytes);

/// Throws now what `write_file` would throw after a long job.
void require_writable(const std::filesystem::path& path);

}  // namespace gpuatlas::os
