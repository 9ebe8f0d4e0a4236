#include "gpuatlas/binary/inventory.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <map>
#include <set>
#include <tuple>

#include "gpuatlas/base/text.hpp"
#include "gpuatlas/binary/file_names.hpp"
#include "gpuatlas/binary/folder.hpp"
#include "gpuatlas/binary/linked_libraries.hpp"
#include "gpuatlas/binary/walker.hpp"
#include "gpuatlas/os/parallel.hpp"
#include "gpuatlas/ptx/lexer.hpp"

namespace gpuatlas::binary {
namespace fs = std::filesystem;
namespace {

/// More threads gain little, and each holds its own window.
unsigned reader_threads(std::uint64_t bytes) {
  return bytes < (1 << 20) ? 1 : std::min(os::core_count(), 6U);
}

/// Puts the file's name before the cause of a failure, unless that has it already.
template <class Work>
void naming(const std::string& name, Work work) try {
  work();
} catch (const ptx::SyntaxError& error) {
  throw BadInput(fmt::format("{}:{}: {}", text::printable(name, 4096), error.line(), error.what()),
                 error.fix());
} catch (const Error& error) {
  const std::string printed = text::printable(name);
  if (std::string_view(error.what()).starts_with(printed + " ")) throw;
  const std::string cause = fmt::format("{}: {}", printed, error.what());
  if (dynamic_cast<const BadInput*>(&error) != nullptr) throw BadInput(cause, error.fix());
  if (dynamic_cast<const CannotTell*>(&error) != nullptr) throw CannotTell(cause, error.fix());
  throw;
}

/// Makes one inventory, from an input and the files that it refers to.
class Inspection {
 public:
  Inspection(std::string name, const InspectOptions& options)
      : inventory_{.path = std::move(name)},
        options_(options),
        walker_(options.depth, [this](std::uint64_t bytes) { advance(bytes); }) {}

  void read_bytes(std::string_view bytes) {
    inventory_.bytes = bytes.size();
    naming(inventory_.path,
           [&] { inventory_.format = walker_.read_bytes(bytes, {}, "", reader_threads(bytes.size())); });
  }

  void read_file(const fs::path& path) {
    os::InputStream input(path);
    const bool is_pipe = input.size() == 0;
    inventory_.bytes = input.size();
    naming(inventory_.path,
           [&] { inventory_.format = walker_.read_input(input, "", reader_threads(input.size())); });
    if (is_pipe) inventory_.bytes = done_;
    if (is_pipe || path == "-") return;
    if (options_.follow_links && inventory_.format == Format::elf) read_linked_libraries(path);
    read_named_kpacks(path);
  }

  void read_folder(const fs::path& folder) {
    inventory_.format = Format::folder;
    read_listing(folder, list_folder(folder), "");
    std::set<std::string> trees;
    for (const PackageRecord& record : merged_records(walker_.findings())) {
      const bool installed_here = !walker_.findings().archives.contains(record.base);
      if (installed_here && !record.source_tree.empty() && trees.insert(record.source_tree).second)
        read_source_tree(record.source_tree, folder);
    }
  }

  Inventory finish() {
    Findings& findings = walker_.findings();
    if (inventory_.format == Format::data && findings.files.empty() &&
        text::lower(inventory_.path).ends_with(".ptx"))
      throw BadInput(text::printable(inventory_.path) + ": PTX must begin with a valid .version and .target");
    naming(inventory_.path, [&] { apply_layers(findings); });
    std::ranges::stable_sort(findings.files, {}, &CodeFile::path);
    join_kpacks(findings);
    std::ranges::stable_sort(findings.unread, {}, &Unread::path);
    inventory_.packages = attribute_to_packages(findings);
    inventory_.files_read = findings.files_read;
    inventory_.files = std::move(findings.files);
    inventory_.unread = std::move(findings.unread);
    return std::move(inventory_);
  }

 private:
  void advance(std::uint64_t bytes) {
    done_ += bytes;
    if (options_.progress)
      options_.progress(std::min<std::uint64_t>(done_, inventory_.bytes), inventory_.bytes);
  }

  void read_listing(const fs::path& folder, FolderListing listing, const std::string& prefix) {
    for (Unread& unread : listing.unread)
      walker_.findings().unread.push_back({prefix + unread.path, unread.reason});
    for (const FolderFile& file : listing.files) inventory_.bytes += file.size;
    os::parallel_for(listing.files.size(), reader_threads(inventory_.bytes), [&](std::size_t i) {
      const std::string& path = listing.files[i].path;
      walker_.read_one_of_many(folder / path, prefix + path, 1);
    });
  }

  /// An editable install leaves its compiled files where they were built.
  void read_source_tree(const fs::path& tree, const fs::path& folder) {
    std::error_code ignored;
    const fs::path inside =
        fs::weakly_canonical(tree, ignored).lexically_relative(fs::weakly_canonical(folder, ignored));
    if (!inside.empty() && *inside.begin() != "..") return;
    const std::string prefix = (tree / "").string();
    try {
      read_listing(tree, list_folder(tree, FolderKind::source_tree), prefix);
    } catch (const BadInput& error) {
      walker_.findings().unread.push_back({prefix, error.what()});
    }
  }

  void read_linked_libraries(const fs::path& program) {
    for (const LinkedLibrary& library : linked_libraries(program)) {
      const NameKind kind = kind_of_name(last_name(library.name));
      inventory_.links_compiler |= kind == NameKind::compiler;
      if (is_tool(kind)) continue;
      if (library.path.empty()) {
        walker_.findings().unread.push_back(
            {library.name, "it is linked, and is not on the loader's path or in LD_LIBRARY_PATH"});
      } else {
        std::error_code ignored;
        const fs::path real =
            fs::weakly_canonical(library.path.parent_path(), ignored) / library.path.filename();
        walker_.read_one_of_many(real, real.string(), os::core_count());
      }
    }
    for (CodeFile& file : walker_.findings().files) file.dependency = !file.path.empty();
    for (Unread& unread : walker_.findings().unread) unread.dependency = true;
  }

  /// The archives of split ROCm libraries lie outside the file that was named.
  void read_named_kpacks(const fs::path& input) {
    std::error_code ignored;
    std::map<std::string, fs::path> archives;
    for (const CodeFile& file : walker_.findings().files) {
      if (!file.kpack || !(file.path.empty() || file.dependency)) continue;
      const fs::path library = fs::weakly_canonical(file.dependency ? fs::path(file.path) : input, ignored);
      for (const fs::path pattern : file.kpack->patterns) {
        for (const fs::path& found :
             fs::directory_iterator(library.parent_path() / pattern.parent_path(), ignored)) {
          if (!text::glob_match(pattern.filename().string(), found.filename().string())) continue;
          const fs::path named = fs::path(folder_of(file.path)) / pattern.parent_path() / found.filename();
          if (fs::is_regular_file(found, ignored)) archives[named.lexically_normal().string()] = found;
        }
      }
    }
    for (const auto& [name, path] : archives) walker_.read_one_of_many(path, name, 1);
    // What is left of these archives after `join_kpacks` belongs to other libraries.
    for (CodeFile& file : walker_.findings().files) file.dependency |= archives.contains(file.path);
  }

  Inventory inventory_;
  const InspectOptions& options_;
  Walker walker_;
  std::atomic<std::uint64_t> done_ = 0;
};

}  // namespace

Inventory inspect_bytes(std::string_view bytes, std::string name, const InspectOptions& options) {
  Inspection inspection(std::move(name), options);
  inspection.read_bytes(bytes);
  return inspection.finish();
}

Inventory inspect(const fs::path& path, const InspectOptions& options) {
  Inspection inspection(os::input_name(path), options);
  if (os::is_folder(path)) {
    inspection.read_folder(path);
  } else {
    inspection.read_file(path);
  }
  return inspection.finish();
}

void require_undamaged(const Inventory& inventory) {
  const auto damaged = std::ranges::find_if(inventory.unread, &Unread::damaged);
  if (inventory.format == Format::folder || damaged == inventory.unread.end()) return;
  throw BadInput(fmt::format("{}: {}: {}", text::printable(inventory.path), text::printable(damaged->path),
                             damaged->reason));
}

std::vector<TargetTotal> totals_by_target(const Inventory& inventory) {
  std::map<std::tuple<bool, Kind, Target, std::string_view>, TargetTotal> totals;
  for (const CodeFile& file : inventory.files) {
    for (const Container& container : file.containers) {
      for (const Image& image : container.images) {
        TargetTotal& total = totals[{image.relocatable, image.kind, image.target, image.foreign_target}];
        if (total.count++ == 0) total = {image.kind, image.target, image.target_name(), image.relocatable, 1};
        total.bytes += image.bytes;
        total.unpacked_bytes += image.unpacked_bytes;
      }
    }
  }
  std::vector<TargetTotal> sorted;
  sorted.reserve(totals.size());
  for (auto& [key, total] : totals) sorted.push_back(std::move(total));
  return sorted;
}

}  // namespace gpuatlas::binary
