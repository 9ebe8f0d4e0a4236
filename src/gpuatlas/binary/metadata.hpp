#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gpuatlas/binary/package.hpp"

// The files in which pip, conda, dpkg and RPM describe packages.
namespace gpuatlas::binary {

/// What one file says of one package. Several files with the same `key` add up to a whole description.
struct PackageRecord {
  std::string key;
  std::string base;  ///< The folder that the package's paths count from: empty, or with a last slash.
  Package package;
  /// `stable_hash` of each of its paths. An environment lists 100,000 paths, and few are ever looked up.
  std::vector<std::uint64_t> files;
  std::string source_tree;  ///< Of an editable install, which keeps its compiled files there.
};

/// A metadata file, by the path at which it was found.
struct MetadataFile {
  std::string path;
  std::vector<PackageRecord> records;
};

bool is_metadata(std::string_view path);

/// Metadata only gives names to files, so what is not understood is left out and is no error.
MetadataFile read_metadata(std::string path, std::string_view contents);

/// From the first 96 bytes of an RPM file, whose members are found below `base`.
MetadataFile read_rpm_lead(const std::string& base, std::string_view lead);

}  // namespace gpuatlas::binary
