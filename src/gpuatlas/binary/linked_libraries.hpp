#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace gpuatlas::binary {

struct LinkedLibrary {
  std::string name;            ///< As a file asks for it.
  std::filesystem::path path;  ///< Empty if it was not found.
};

/// The libraries that glibc's loader would load with this program or library, directly or not. They are found
/// by the rules of ld.so(8): `DT_RPATH`, `LD_LIBRARY_PATH`, `DT_RUNPATH`, ld.so.cache, then the default
/// folders. Nothing is run. Empty for any other file.
std::vector<LinkedLibrary> linked_libraries(const std::filesystem::path& file);

}  // namespace gpuatlas::binary
