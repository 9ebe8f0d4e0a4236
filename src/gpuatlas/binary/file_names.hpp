#pragma once

#include <cstdint>
#include <string_view>

namespace gpuatlas::binary {

/// What the name of a file says about it. data/file-names.tsv describes each and lists the names.
enum class NameKind : std::uint8_t {
  other,
  tool,
  compiler,
  host,
  optional,
  library,
  framework,
  test,
  data,
  code
};

NameKind kind_of_name(std::string_view path);

/// A profiler, compiler or driver, whose GPU code says nothing about the package that ships it.
constexpr bool is_tool(NameKind kind) { return kind == NameKind::tool || kind == NameKind::compiler; }

/// What follows the last slash.
inline std::string_view last_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

/// What precedes the last name, with its slash.
inline std::string_view folder_of(std::string_view path) { return path.substr(0, path.rfind('/') + 1); }

}  // namespace gpuatlas::binary
