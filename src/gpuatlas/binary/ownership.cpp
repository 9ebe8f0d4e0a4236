#include <algorithm>
#include <filesystem>
#include <unordered_map>

#include "gpuatlas/base/hash.hpp"
#include "gpuatlas/binary/findings.hpp"

// Which package each file belongs to.
namespace gpuatlas::binary {
namespace {

void merge_into(PackageRecord& whole, const PackageRecord& part) {
  const bool from_source = whole.package.from_source || part.package.from_source;
  if (!part.package.name.empty()) whole.package = part.package;
  whole.package.from_source = from_source;
  whole.files.insert(whole.files.end(), part.files.begin(), part.files.end());
  if (!part.source_tree.empty()) whole.source_tree = part.source_tree;
}

class Owners {
 public:
  Owners(const std::vector<PackageRecord>& records, const std::set<std::string>& archives) {
    std::map<std::string, int> at_base;
    for (const PackageRecord& record : records) ++at_base[record.base];
    for (std::size_t i = 0; i < records.size(); ++i) {
      const PackageRecord& record = records[i];
      const bool is_package_file = archives.contains(record.base) && at_base[record.base] == 1;
      package_files_.push_back(is_package_file);
      if (is_package_file) folders_[record.base] = i;
      if (!record.source_tree.empty())
        folders_[(std::filesystem::path(record.source_tree) / "").string()] = i;
      // With no list of files, a Python package has at least the folder of its name.
      std::string import_name = normalised_name(record.package.name);
      std::ranges::replace(import_name, '-', '_');
      if (record.files.empty()) folders_.try_emplace(record.base + import_name + "/", i);
      for (const std::uint64_t file : record.files) listed_[record.base][file] = i;
    }
  }

  bool is_package_file(std::size_t package) const { return package_files_[package]; }

  /// Of several lists that have the file, that of the outermost folder counts: conda's before pip's.
  std::optional<std::size_t> listing(const std::string& path) const {
    for (const auto& [base, files] : listed_) {
      const std::string relative = std::filesystem::path(path).lexically_relative(base).generic_string();
      const auto found = files.find(stable_hash(base.empty() ? path : relative));
      if (found != files.end()) return found->second;
    }
    return std::nullopt;
  }

  std::optional<std::size_t> owner(const std::string& path) const {
    if (const std::optional<std::size_t> listed = listing(path)) return listed;
    for (std::size_t end = path.size(); end != 0;) {
      end = end == 1 ? 0 : path.rfind('/', end - 2) + 1;
      const auto found = folders_.find(path.substr(0, end));
      if (found != folders_.end()) return found->second;
    }
    return std::nullopt;
  }

 private:
  std::vector<bool> package_files_;
  std::map<std::string, std::unordered_map<std::uint64_t, std::size_t>> listed_;  ///< By base, then by path.
  std::map<std::string, std::size_t> folders_;  ///< Those whose every file is one package's.
};

}  // namespace

std::vector<PackageRecord> merged_records(const Findings& findings) {
  std::map<std::string_view, PackageRecord> by_key;
  for (const MetadataFile& file : findings.metadata) {
    for (const PackageRecord& record : file.records) {
      const auto [whole, is_new] = by_key.try_emplace(record.key, record);
      if (!is_new) merge_into(whole->second, record);
    }
  }
  std::vector<PackageRecord> records;
  for (auto& [key, record] : by_key) {
    if (!record.package.name.empty()) records.push_back(std::move(record));
  }
  return records;
}

std::vector<Package> attribute_to_packages(Findings& findings) {
  std::vector<PackageRecord> records = merged_records(findings);
  const Owners owners(records, findings.archives);
  for (CodeFile& file : findings.files) file.package = owners.owner(file.archive.value_or(file.path));
  for (Unread& unread : findings.unread) unread.package = owners.owner(unread.path);

  std::vector<Package> packages;
  for (std::size_t i = 0; i < records.size(); ++i) {
    packages.push_back(records[i].package);
    packages.back().installed = !owners.is_package_file(i);
  }
  // conda's pytorch holds pip's metadata for torch, and other packages need it by either name.
  for (std::size_t i = 0; i < records.size(); ++i) {
    const std::optional<std::size_t> outer = owners.listing(records[i].key + "METADATA");
    if (outer && *outer != i) packages[*outer].aliases.push_back(normalised_name(packages[i].name));
  }
  return packages;
}

}  // namespace gpuatlas::binary
