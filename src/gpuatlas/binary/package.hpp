#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace gpuatlas::binary {

enum class PackageManager : std::uint8_t { pip, conda, deb, rpm };

constexpr std::string_view manager_name(PackageManager manager) {
  constexpr std::string_view kNames[] = {"pip", "conda", "deb", "rpm"};
  return kNames[static_cast<int>(manager)];
}

/// A package, as its metadata describes it.
struct Package {
  std::string name;
  std::string version;
  PackageManager manager = PackageManager::pip;
  bool installed = false;    ///< Otherwise it is a package file, such as a wheel.
  bool from_source = false;  ///< It was installed from a source tree or a repository.
  /// The packages that it depends on, and other names of its own. All are normalised.
  std::vector<std::string> requirements;
  std::vector<std::string> aliases;
};

/// In lower case, with one dash for each run of `-`, `_` and `.`, as PEP 503 compares names.
std::string normalised_name(std::string_view name);

}  // namespace gpuatlas::binary
