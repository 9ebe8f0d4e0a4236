#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "gpuatlas/binary/inventory.hpp"
#include "gpuatlas/binary/metadata.hpp"

// What a walk over files finds, and the steps that make an inventory of it. Every path counts from the input.
namespace gpuatlas::binary {

/// What a tar file would replace, if it is a layer of a container image.
struct Layer {
  /// `stable_hash` of each path that it writes or deletes, and of each folder that it empties.
  std::vector<std::uint64_t> replaced;

  void add(std::string_view member);
};

struct Findings {
  std::size_t files_read = 0;
  std::vector<CodeFile> files;
  std::vector<Unread> unread;
  std::vector<MetadataFile> metadata;
  /// Where the members of each archive are: its path and a slash, or nothing for the input itself.
  std::set<std::string> archives;
  std::map<std::string, Layer> layers;  ///< By the same path.
  std::map<std::string, std::string>
      manifests;  ///< The text of each file that may describe a container image.
};

/// Whether a file at this path may be a manifest of `docker save` or of an OCI layout.
bool may_be_manifest(std::string_view path);

/// If the findings are of a saved container image, replaces its layers by the files that a container would
/// see.
void apply_layers(Findings& findings);

/// Gives each split ROCm library the containers that the kpack archives among the findings hold for it.
void join_kpacks(Findings& findings);

/// The packages that the metadata describes, each from all of its records.
std::vector<PackageRecord> merged_records(const Findings& findings);

/// Sets the package of each file that has one, and returns the packages.
std::vector<Package> attribute_to_packages(Findings& findings);

}  // namespace gpuatlas::binary
