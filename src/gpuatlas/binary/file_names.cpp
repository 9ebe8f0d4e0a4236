#include "gpuatlas/binary/file_names.hpp"

#include <map>
#include <string>
#include <vector>

#include "gpuatlas/base/embedded.hpp"
#include "gpuatlas/base/text.hpp"

namespace gpuatlas::binary {
namespace {

struct NamePattern {
  NameKind kind = NameKind::other;
  std::string_view glob;
  bool whole_path = false;
};

std::vector<NamePattern> read_name_patterns() {
  using enum NameKind;
  const std::map<std::string_view, NameKind> kinds = {
      {"tool", tool},         {"compiler", compiler}, {"host", host},
      {"optional", optional}, {"library", library},   {"framework", framework},
      {"test", test},         {"data", data},         {"code", code}};
  std::vector<NamePattern> patterns;
  for (const std::string_view line : text::lines(embedded("file-names.tsv"))) {
    if (line.starts_with('#') || line.starts_with("kind\t")) continue;
    const std::vector<std::string_view> words = text::split(line, "\t ");
    for (const std::string_view glob : std::span(words).subspan(1))
      patterns.push_back({kinds.at(words[0]), glob, text::contains(glob, "/")});
  }
  return patterns;
}

std::string_view without_compression_suffix(std::string_view name) {
  for (const std::string_view suffix : {".gz", ".bz2", ".xz", ".lzma", ".zst", ".lz4"}) {
    if (name.ends_with(suffix)) return name.substr(0, name.size() - suffix.size());
  }
  return name;
}

}  // namespace

NameKind kind_of_name(std::string_view path) {
  static const std::vector<NamePattern> patterns = read_name_patterns();
  const std::string rooted = "/" + std::string(path);
  const std::string_view name = without_compression_suffix(last_name(path));
  for (const NamePattern& pattern : patterns) {
    // A path outside the input passes through the user's own folders, whose names say nothing.
    if (pattern.whole_path && path.starts_with('/')) continue;
    if (text::glob_match(pattern.glob, pattern.whole_path ? rooted : name)) return pattern.kind;
  }
  return NameKind::other;
}

}  // namespace gpuatlas::binary
