#include "gpuatlas/binary/folder.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstring>
#include <deque>
#include <map>
#include <set>
#include <tuple>

#include "gpuatlas/base/error.hpp"
#include "gpuatlas/base/text.hpp"
#include "gpuatlas/binary/file_names.hpp"
#include "gpuatlas/os/interrupt.hpp"

namespace gpuatlas::binary {
namespace fs = std::filesystem;
namespace {

using FileIdentity = std::pair<dev_t, ino_t>;

class FolderLister {
 public:
  FolderLister(const fs::path& root, FolderKind kind) : root_(root), kind_(kind) {
    std::error_code ignored;
    is_conda_ = fs::is_directory(root / "conda-meta", ignored);
    fs::path above = fs::weakly_canonical(root, ignored);
    for (struct stat status{}; above.has_relative_path();) {
      above = above.parent_path();
      if (::stat(above.c_str(), &status) == 0) listed_.insert({status.st_dev, status.st_ino});
    }
  }

  FolderListing list() {
    // Linked folders wait at the back, so that a file goes by its own path where it has one.
    for (pending_ = {""}; !pending_.empty();) {
      const std::string folder = std::move(pending_.front());
      pending_.pop_front();
      list_one(folder);
    }
    for (auto& [identity, file] : files_) listing_.files.push_back(std::move(file.first));
    std::ranges::stable_sort(listing_.files, std::greater(), &FolderFile::size);
    return std::move(listing_);
  }

 private:
  /// `folder` is empty or ends in a slash.
  void list_one(const std::string& folder) {
    os::throw_if_interrupted();
    const std::unique_ptr<DIR, int (*)(DIR*)> directory(::opendir((root_ / folder).c_str()), ::closedir);
    struct stat status {};
    if (!directory || ::fstat(::dirfd(directory.get()), &status) != 0) return fail(folder);
    if (!listed_.insert({status.st_dev, status.st_ino}).second) return;
    while (const dirent* const entry = ::readdir(directory.get())) {
      const std::string_view name = entry->d_name;
      if (name == "." || name == "..") continue;
      std::string path = folder + entry->d_name;
      const bool linked = entry->d_type == DT_LNK;
      if (::fstatat(::dirfd(directory.get()), entry->d_name, &status, 0) != 0) {
        if (errno != ENOENT && errno != ELOOP && errno != ENOTDIR) fail(path);
      } else if (S_ISDIR(status.st_mode) && !is_left_out(path)) {
        pending_.insert(linked ? pending_.end() : pending_.begin(), path + "/");
      } else if (S_ISREG(status.st_mode) && status.st_size != 0) {
        add_file({std::move(path), static_cast<std::uint64_t>(status.st_size)}, linked, status);
      }
    }
  }

  bool is_left_out(const std::string& folder) const {
    if (kind_ == FolderKind::any)
      return is_conda_ && (folder == "pkgs" || folder == "envs" || folder == "conda-bld");
    std::error_code ignored;
    return folder == "build" || last_name(folder).starts_with('.') ||
           fs::exists(root_ / folder / "pyvenv.cfg", ignored) ||
           fs::exists(root_ / folder / "conda-meta", ignored);
  }

  /// A file goes by its own name rather than a link's, then by the first in the alphabet.
  void add_file(FolderFile file, bool linked, const struct stat& status) {
    if (kind_ == FolderKind::source_tree && kind_of_name(file.path) != NameKind::code) return;
    const auto [place, is_new] = files_.try_emplace({status.st_dev, status.st_ino});
    auto& [kept, kept_is_link] = place->second;
    if (is_new || std::tie(linked, file.path) < std::tie(kept_is_link, kept.path))
      place->second = {std::move(file), linked};
  }

  void fail(const std::string& path) {
    const std::string cause = std::strerror(errno);
    if (path.empty())
      throw BadInput(fmt::format("cannot read {}: {}", text::printable(root_.string()), cause));
    listing_.unread.push_back({.path = path, .reason = cause});
  }

  fs::path root_;
  FolderKind kind_;
  bool is_conda_ = false;
  std::deque<std::string> pending_;
  std::set<FileIdentity> listed_;
  std::map<FileIdentity, std::pair<FolderFile, bool>> files_;  ///< With whether the path is a link's.
  FolderListing listing_;
};

}  // namespace

FolderListing list_folder(const fs::path& folder, FolderKind kind) {
  return FolderLister(folder, kind).list();
}

}  // namespace gpuatlas::binary
