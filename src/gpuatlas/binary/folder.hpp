#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "gpuatlas/binary/inventory.hpp"

namespace gpuatlas::binary {

struct FolderFile {
  std::string path;  ///< Below the folder.
  std::uint64_t size = 0;
};

struct FolderListing {
  std::vector<FolderFile> files;  ///< Largest first.
  std::vector<Unread> unread;     ///< The folders below it that could not be listed.
};

enum class FolderKind : std::uint8_t {
  any,
  source_tree,  ///< Only files named as code count, and none in build folders, hidden ones or environments.
};

/// The regular files below a folder, each once however many links lead to it. Links are followed, unless they
/// dangle or lead to a folder that holds this one. Of a conda installation, the package cache and the other
/// environments are left out. Throws `BadInput` if the folder itself cannot be listed.
FolderListing list_folder(const std::filesystem::path& folder, FolderKind kind = FolderKind::any);

}  // namespace gpuatlas::binary
