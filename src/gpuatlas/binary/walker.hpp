#pragma once

#include <filesystem>
#include <mutex>
#include <string>

#include "gpuatlas/binary/findings.hpp"
#include "gpuatlas/os/file.hpp"

namespace gpuatlas::binary {

/// Reads files, and the files in their archives, into one set of findings. Threads may share it.
class Walker {
 public:
  /// `advance` is told of the bytes of input that have been read.
  Walker(const Depth& depth, std::function<void(std::uint64_t)> advance)
      : depth_(depth), advance_(std::move(advance)) {}

  /// These two throw if the file itself is damaged or cannot be read. A member that is, becomes an `Unread`.
  /// `path` is the name that the findings give the file.
  Format read_bytes(std::string_view bytes, const Release& release, const std::string& path, unsigned jobs);
  Format read_input(os::InputStream& input, const std::string& path, unsigned jobs);

  /// One of many files: whatever keeps it from being read becomes an `Unread`.
  void read_one_of_many(const std::filesystem::path& file, const std::string& path, unsigned jobs);

  /// Not while other threads read.
  Findings& findings() { return findings_; }

 private:
  struct Place;

  Format read_source(Source& source, const std::string& path, unsigned jobs);
  Format read(const Region& file, const Place& place);
  void read_member(const Region& member, const Place& place);
  void read_ar(const Region& archive, const Place& place);
  void read_zip(const Region& zip, const Place& place);
  void read_tar(const Region& tar, const Place& place);
  void read_leaf(const Region& file, Format format, const Place& place);
  bool read_description(const Region& file, const Place& place);
  void add_unread(const std::string& path, const Error& error);

  const Depth& depth_;
  std::function<void(std::uint64_t)> advance_;
  std::mutex mutex_;
  Findings findings_;
};

}  // namespace gpuatlas::binary
