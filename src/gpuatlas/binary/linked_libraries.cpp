#include "gpuatlas/binary/linked_libraries.hpp"

#include <elf.h>

#include <cstdlib>
#include <deque>
#include <map>
#include <set>

#include "gpuatlas/base/text.hpp"
#include "gpuatlas/binary/elf.hpp"
#include "gpuatlas/binary/file_names.hpp"
#include "gpuatlas/os/mapped_file.hpp"

namespace gpuatlas::binary {
namespace fs = std::filesystem;
namespace {

using SearchPath = std::vector<fs::path>;

struct LoadedObject {
  fs::path path;
  ElfHeader header;
  ElfDynamic dynamic;
  SearchPath rpath;  ///< Its own `DT_RPATH`, then those of the objects that led to it.
};

/// Nothing unless the file is a sound ELF file.
std::optional<LoadedObject> open_object(const fs::path& path) try {
  std::error_code ignored;
  if (!fs::is_regular_file(path, ignored)) return std::nullopt;
  LoadedObject object{path};
  os::InputStream input(path);
  os::with_bytes(input, [&](std::string_view bytes, const os::ReleasePages&) {
    Budget budget(bytes.size());
    MemorySource source(bytes, budget);
    object.header = read_elf_header(Region(source));
    object.dynamic = read_elf_dynamic(Region(source), object.header);
  });
  return object;
} catch (const BadInput&) {
  return std::nullopt;
}

std::string multiarch_folder(const ElfHeader& header) {
  switch (header.machine) {
    case EM_AARCH64: return "lib/aarch64-linux-gnu";
    case EM_PPC64: return "lib/powerpc64le-linux-gnu";
    default: return "lib/x86_64-linux-gnu";
  }
}

std::string replace_token(std::string list, std::string_view token, const std::string& value) {
  text::replace_every(list, "${" + std::string(token) + "}", value);
  text::replace_every(list, "$" + std::string(token), value);
  return list;
}

/// `$LIB` differs between distributions, so each of its values is tried.
SearchPath expand(std::string_view list, const LoadedObject& object) {
  SearchPath folders;
  for (const std::string_view entry : text::split(list, ":;")) {
    const std::string folder =
        replace_token(std::string(entry), "ORIGIN", object.path.parent_path().string());
    for (const std::string& lib :
         {multiarch_folder(object.header), std::string("lib64"), std::string("lib")}) {
      folders.emplace_back(replace_token(folder, "LIB", lib));
      if (folders.back() == folder) break;
    }
  }
  return folders;
}

/// The paths that ldconfig has recorded, by name. The layout is that of glibc's dl-cache.h.
std::multimap<std::string, fs::path> read_loader_cache() try {
  constexpr std::uint64_t kHeader = 48;
  constexpr std::uint64_t kEntry = 24;
  const std::string file = os::read_file("/etc/ld.so.cache");
  const Bytes cache = Bytes(file).from(std::min(file.find("glibc-ld.so.cache1.1"), file.size()));
  std::multimap<std::string, fs::path> paths;
  for (std::uint64_t i = 0; i < cache.u32(20); ++i) {
    const Bytes entry = cache.slice(kHeader + i * kEntry, kEntry);
    paths.emplace(cache.text(entry.u32(4)), cache.text(entry.u32(8)));
  }
  return paths;
} catch (const BadInput&) {
  return {};
}

class Loader {
 public:
  explicit Loader(LoadedObject program) {
    const char* const variable = std::getenv("LD_LIBRARY_PATH");
    library_path_ = expand(variable != nullptr ? variable : "", program);
    add(std::move(program), {});
  }

  std::vector<LinkedLibrary> load_all() {
    std::vector<LinkedLibrary> libraries;
    std::set<std::string> names;
    for (; !pending_.empty(); pending_.pop_front()) {
      const LoadedObject& object = pending_.front();
      for (const std::string& name : object.dynamic.needed) {
        if (!names.insert(name).second || kind_of_name(name) == NameKind::host) continue;
        std::optional<LoadedObject> found = find(name, object);
        libraries.push_back({name, found ? found->path : fs::path()});
        if (found) add(std::move(*found), object.rpath);
      }
    }
    return libraries;
  }

 private:
  void add(LoadedObject object, const SearchPath& inherited) {
    if (!object.dynamic.runpath) object.rpath = expand(object.dynamic.rpath.value_or(""), object);
    object.rpath.insert(object.rpath.end(), inherited.begin(), inherited.end());
    pending_.push_back(std::move(object));
  }

  std::vector<fs::path> candidates(const std::string& name, const LoadedObject& object) {
    if (text::contains(name, "/")) return expand(name, object);
    std::vector<fs::path> paths;
    const auto look_in = [&](const SearchPath& folders) {
      for (const fs::path& folder : folders) paths.push_back(folder / name);
    };
    if (!object.dynamic.runpath) look_in(object.rpath);
    look_in(library_path_);
    look_in(expand(object.dynamic.runpath.value_or(""), object));
    if (!cache_) cache_ = read_loader_cache();
    for (auto [entry, end] = cache_->equal_range(name); entry != end; ++entry) paths.push_back(entry->second);
    look_in(expand("/$LIB:/usr/$LIB", object));
    return paths;
  }

  /// The loader passes over a library for another machine.
  std::optional<LoadedObject> find(const std::string& name, const LoadedObject& object) {
    for (const fs::path& path : candidates(name, object)) {
      std::optional<LoadedObject> found = open_object(path);
      if (found && found->header.machine == object.header.machine && found->header.wide == object.header.wide)
        return found;
    }
    return std::nullopt;
  }

  SearchPath library_path_;
  std::optional<std::multimap<std::string, fs::path>> cache_;
  std::deque<LoadedObject> pending_;
};

}  // namespace

std::vector<LinkedLibrary> linked_libraries(const fs::path& file) {
  std::error_code ignored;
  // `$ORIGIN` is the folder of the program itself, not of a link to it.
  std::optional<LoadedObject> program = open_object(fs::canonical(file, ignored));
  return program ? Loader(std::move(*program)).load_all() : std::vector<LinkedLibrary>();
}

}  // namespace gpuatlas::binary
