#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "gpuatlas/base/text.hpp"
#include "gpuatlas/binary/file_names.hpp"
#include "gpuatlas/binary/findings.hpp"

namespace gpuatlas::binary {
namespace {

bool is_named_by(const CodeFile& library, const CodeFile& archive) {
  return archive.format == Format::kpack &&
         std::ranges::any_of(library.kpack->patterns, [&](const std::string& pattern) {
           const std::filesystem::path named = std::filesystem::path(folder_of(library.path)) / pattern;
           return text::glob_match(named.lexically_normal().string(), archive.path);
         });
}

/// Moves the library's containers out of the archive. Each joins that of the same bundle for other targets.
void take_containers(CodeFile& archive, const std::string& name, std::map<std::string, Container>& bundles) {
  for (Container& container : archive.containers) {
    if (container.source.substr(0, container.source.rfind('#')) != name) continue;
    Container& joined = bundles[container.source];
    joined.packaging = Packaging::kpack;
    joined.source = container.source;
    joined.bytes += container.bytes;
    std::ranges::move(container.images, std::back_inserter(joined.images));
    container.images.clear();
  }
  std::erase_if(archive.containers, [](const Container& container) { return container.images.empty(); });
}

}  // namespace

void join_kpacks(Findings& findings) {
  for (CodeFile& library : findings.files) {
    if (!library.kpack) continue;
    std::map<std::string, Container> bundles;
    for (CodeFile& archive : findings.files) {
      if (is_named_by(library, archive)) take_containers(archive, library.kpack->name, bundles);
    }
    for (auto& [source, container] : bundles) library.containers.push_back(std::move(container));
    if (!bundles.empty()) continue;
    findings.unread.push_back(
        {.path = library.path,
         .reason = fmt::format("its GPU code was split into {}, which is not here",
                               text::printable(fmt::to_string(fmt::join(library.kpack->patterns, " or "))))});
  }
  std::erase_if(findings.files, [](const CodeFile& file) {
    return file.containers.empty() || (file.format == Format::kpack && file.dependency);
  });
}

}  // namespace gpuatlas::binary
