#include "gpuatlas/commands/check/packages.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "gpuatlas/base/text.hpp"

namespace gpuatlas::commands {
namespace {

using binary::CodeFile;
using binary::Format;
using binary::Inventory;
using binary::NameKind;
using binary::Unread;
using Role = advise::Audience::Role;

constexpr std::string_view kSiteFolders[] = {"site-packages/", "dist-packages/"};

/// The name under which files that no package lists are judged together: their folder in site-packages, or
/// else their first two folders, such as opt/app.
std::string name_for_unlisted(std::string_view path, bool in_site_folder) {
  for (const std::string_view site : kSiteFolders) {
    const std::size_t at = path.find(site);
    if (at != std::string_view::npos) return name_for_unlisted(path.substr(at + site.size()), true);
  }
  const std::size_t first = path.find('/');
  const std::size_t second =
      first == std::string_view::npos || in_site_folder ? first : path.find('/', first + 1);
  return std::string(path.substr(0, second != std::string_view::npos ? second : first));
}

/// Files that come with no metadata were built by whoever has them, unless they are packed or installed.
Role reader_of_loose_files(const Inventory& inventory) {
  const bool packed = inventory.format == Format::zip || inventory.format == Format::tar ||
                      inventory.format == Format::compressed;
  const bool installed = inventory.path.starts_with("/usr/") || inventory.path.starts_with("/opt/") ||
                         text::contains(inventory.path, "-packages/");
  return packed || installed || !inventory.packages.empty() ? Role::either : Role::builds;
}

Role reader_of(const binary::Package& package) {
  if (package.from_source) return Role::builds;
  return package.installed ? Role::installs : Role::either;
}

struct Contents {
  CheckedPackage package;
  std::vector<const CodeFile*> files;
};

class Divider {
 public:
  Divider(const Inventory& inventory, InputRole role, const CheckOptions& options)
      : inventory_(inventory), role_(role), options_(options) {
    role_.environment |= std::ranges::count(inventory.packages, true, &binary::Package::installed) > 1;
    only_pip_ = std::ranges::all_of(inventory.packages, [](const binary::Package& package) {
      return package.manager == binary::PackageManager::pip;
    });
    for (const binary::Package& package : inventory.packages)
      all_.push_back({{.name = package.name, .metadata = package, .reader = reader_of(package)}});
  }

  void add_to(CheckResult& result) {
    if (inventory_.packages.empty() && !role_.environment) unlisted(inventory_.path);
    for (const CodeFile& file : inventory_.files) {
      Contents& owner = owner_of(file.package, file.archive.value_or(file.path));
      if (!is_ignored(file.path, owner)) owner.files.push_back(&file);
    }
    for (const Unread& unread : inventory_.unread) {
      Contents& owner = owner_of(unread.package, unread.path);
      if (!is_ignored(unread.path, owner)) owner.package.unread.push_back(unread);
    }
    for (Contents& contents : all_) add_package(contents, result);
    result.by_package |= role_.environment || role_.one_of_many || all_.size() > 1;
  }

 private:
  Contents& unlisted(const std::string& name) {
    const auto [place, is_new] = unlisted_.try_emplace(name, all_.size());
    if (is_new) all_.push_back({{.name = name, .reader = reader_of_loose_files(inventory_)}});
    return all_[place->second];
  }

  Contents& owner_of(std::optional<std::size_t> package, const std::string& path) {
    if (package) return all_[*package];
    if (inventory_.packages.empty() && !role_.environment) return unlisted(inventory_.path);
    return unlisted(name_for_unlisted(path, only_pip_));
  }

  bool is_ignored(std::string_view path, const Contents& owner) const {
    return std::ranges::any_of(options_.ignore, [&](const std::string& pattern) {
      return text::glob_match(pattern, path) || text::glob_match(pattern, binary::last_name(path)) ||
             (owner.package.metadata && text::glob_match(pattern, owner.package.name));
    });
  }

  std::string shown_path(const std::string& path) const {
    if (!role_.one_of_many || path.starts_with('/')) return path;
    return path.empty() ? inventory_.path : inventory_.path + "/" + path;
  }

  void add_package(Contents& contents, CheckResult& result) const {
    CheckedPackage& package = contents.package;
    package.in_environment = role_.environment;
    package.links_compiler = inventory_.links_compiler;
    package.first_group = result.groups.size();
    const bool all_empty = std::ranges::all_of(contents.files, [](const CodeFile* file) {
      return std::ranges::all_of(file->containers, loading::is_empty);
    });
    bool has_own_code = false;
    for (const CodeFile* file : contents.files) {
      for (loading::PartGroup& group : loading::parts_of(*file, all_empty && !role_.environment)) {
        has_own_code |= loading::owner_of(group) == loading::Standing::main;
        group.file = shown_path(group.file);
        result.groups.push_back(std::move(group));
      }
    }
    package.group_count = result.groups.size() - package.first_group;
    // A vendor's library would not change the verdict on the package's own code, even if it had been read.
    std::erase_if(package.unread, [&](const Unread& unread) {
      return has_own_code && (unread.dependency || !options_.strict) &&
             loading::is_vendor_library(binary::kind_of_name(unread.path), unread.dependency);
    });
    for (Unread& unread : package.unread) unread.path = shown_path(unread.path);
    result.packages.push_back(std::move(package));
  }

  const Inventory& inventory_;
  InputRole role_;
  const CheckOptions& options_;
  bool only_pip_ = false;
  std::vector<Contents> all_;  ///< First those of `Inventory::packages`, in their order.
  std::map<std::string, std::size_t> unlisted_;
};

}  // namespace

void add_packages(const Inventory& inventory, InputRole role, const CheckOptions& options,
                  CheckResult& result) {
  Divider(inventory, role, options).add_to(result);
}

void link_dependents(std::vector<CheckedPackage>& packages) {
  std::map<std::string_view, std::vector<std::size_t>> requiring;
  for (std::size_t i = 0; i < packages.size(); ++i) {
    if (!packages[i].metadata) continue;
    for (const std::string& name : packages[i].metadata->requirements) requiring[name].push_back(i);
  }
  for (std::size_t i = 0; i < packages.size(); ++i) {
    if (!packages[i].metadata || packages[i].group_count == 0) continue;
    std::set<std::size_t> reached = {i};
    // Breadth first, so that those which need it directly come first.
    std::vector<std::size_t> order = {i};
    for (std::size_t next = 0; next < order.size(); ++next) {
      const binary::Package& needed = *packages[order[next]].metadata;
      std::vector<std::string> names = needed.aliases;
      names.push_back(binary::normalised_name(needed.name));
      for (const std::string& name : names) {
        const auto found = requiring.find(name);
        if (found == requiring.end()) continue;
        std::ranges::copy_if(found->second, std::back_inserter(order),
                             [&](std::size_t dependent) { return reached.insert(dependent).second; });
      }
    }
    packages[i].needed_by.assign(order.begin() + 1, order.end());
  }
}

}  // namespace gpuatlas::commands
