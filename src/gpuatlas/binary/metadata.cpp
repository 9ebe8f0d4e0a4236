#include "gpuatlas/binary/metadata.hpp"

#include <algorithm>
#include <charconv>
#include <nlohmann/json.hpp>

#include "gpuatlas/base/bytes.hpp"
#include "gpuatlas/base/hash.hpp"
#include "gpuatlas/base/text.hpp"
#include "gpuatlas/binary/file_names.hpp"

namespace gpuatlas::binary {
namespace {

using Records = std::vector<PackageRecord>;

constexpr std::string_view kDpkgFolder = "var/lib/dpkg/";

/// The last name of the folder that holds the file.
std::string_view parent_name(std::string_view path) {
  const std::string_view folder = folder_of(path);
  return last_name(folder.substr(0, folder.size() - (folder.empty() ? 0 : 1)));
}

/// The folder above the one that holds the file.
std::string grandparent(std::string_view path) {
  return std::string(path.substr(0, folder_of(path).size() - parent_name(path).size() - 1));
}

/// The name at the start of "torch>=2.5", "libc6 (>= 2.34)" or "cuda-version >=12.9,<13".
std::string required_name(std::string_view requirement) {
  requirement = text::trim(requirement);
  return normalised_name(requirement.substr(0, requirement.find_first_of(" ([<>=!~;:@")));
}

/// Reads "Key: value" lines, as Python's and Debian's metadata have them, up to an empty line.
void read_fields(std::span<const std::string_view> lines, Package& package) {
  for (const std::string_view line : lines) {
    if (line.empty()) return;
    const std::size_t colon = line.find(':');
    const std::string key = text::lower(line.substr(0, colon));
    const std::string_view value = text::trim(line.substr(colon + 1));
    if (key == "name" || key == "package") package.name = value;
    if (key == "version") package.version = value;
    if (key == "requires-dist" &&
        !text::contains(value.substr(std::min(value.find(';'), value.size())), "extra"))
      package.requirements.push_back(required_name(value));
    if (key != "depends") continue;
    for (const std::string_view each : text::split(value, ","))
      package.requirements.push_back(required_name(each));
  }
}

/// The first field of a line of CSV.
std::string_view recorded_path(std::string_view line) {
  if (line.starts_with('"')) return line.substr(1, line.find("\",", 1) - 1);
  return line.substr(0, line.find(','));
}

std::string path_of_file_url(std::string_view url) {
  constexpr std::string_view kScheme = "file://";
  std::string path;
  for (std::size_t at = url.starts_with(kScheme) ? kScheme.size() : url.size(); at < url.size(); ++at) {
    unsigned char letter = url[at];
    if (letter == '%' && at + 2 < url.size()) {
      std::from_chars(&url[at + 1], &url[at + 1] + 2, letter, 16);
      at += 2;
    }
    path += static_cast<char>(letter);
  }
  return path;
}

/// Discarded if it is not JSON. Only the top of the value is kept, which also bounds its depth.
nlohmann::json shallow_json(std::string_view contents) {
  const auto keep = [](int depth, nlohmann::json::parse_event_t, const nlohmann::json&) {
    return depth <= 2;
  };
  return nlohmann::json::parse(text::without_bom(contents), keep, false);
}

Records read_python_metadata(std::string_view path, std::string_view contents) {
  PackageRecord record{.key = std::string(folder_of(path)), .base = grandparent(path)};
  const std::string_view name = last_name(path);
  if (name == "RECORD") {
    for (const std::string_view line : text::lines(contents))
      record.files.push_back(stable_hash(recorded_path(line)));
  } else if (name == "direct_url.json") {
    const nlohmann::json origin = shallow_json(contents);
    record.package.from_source = origin.contains("dir_info") || origin.contains("vcs_info");
    if (origin.contains("dir_info") && origin["dir_info"].value("editable", false))
      record.source_tree = path_of_file_url(origin.value("url", ""));
  } else {
    read_fields(text::lines(text::without_bom(contents)), record.package);
  }
  return {record};
}

/// What `setup.py develop` leaves: the first line names the source tree.
Records read_egg_link(std::string_view path, std::string_view contents) {
  const std::string_view name = last_name(path);
  return {{.key = std::string(path),
           .base = std::string(folder_of(path)),
           .package = {.name = std::string(name.substr(0, name.rfind('.'))), .from_source = true},
           .source_tree = std::string(text::trim(contents.substr(0, contents.find('\n'))))}};
}

Records read_conda_metadata(std::string_view path, std::string_view contents) {
  using Names = std::vector<std::string>;
  const nlohmann::json json = shallow_json(contents);
  PackageRecord record{.key = std::string(path), .base = grandparent(path)};
  record.package = {json.value("name", ""), json.value("version", ""), PackageManager::conda};
  for (const std::string& each : json.value("depends", Names{}))
    record.package.requirements.push_back(required_name(each));
  for (const std::string& file : json.value("files", Names{})) record.files.push_back(stable_hash(file));
  return {record};
}

/// `control` describes one package, and dpkg's `status` each that is installed, with empty lines between.
Records read_debian_packages(std::string_view base, std::string_view contents) {
  Records records;
  const std::vector<std::string_view> lines = text::lines(contents);
  for (std::size_t i = 0; i < lines.size(); ++i) {
    if (i != 0 && !lines[i - 1].empty()) continue;
    PackageRecord& record = records.emplace_back(PackageRecord{.base = std::string(base)});
    record.package.manager = PackageManager::deb;
    read_fields(std::span(lines).subspan(i), record.package);
    record.key = record.base + "deb:" + record.package.name;
  }
  return records;
}

Records read_dpkg_list(std::string_view base, std::string_view name, std::string_view contents) {
  PackageRecord record{.base = std::string(base)};
  record.key = record.base + "deb:" + std::string(name.substr(0, std::min(name.find(':'), name.rfind('.'))));
  for (const std::string_view line : text::lines(contents)) {
    if (line.starts_with('/')) record.files.push_back(stable_hash(line.substr(1)));
  }
  return {record};
}

enum class MetadataKind : std::uint8_t { none, python, egg_link, conda, control, dpkg_status, dpkg_list };

MetadataKind metadata_kind(std::string_view path) {
  const std::string_view name = last_name(path);
  const std::string_view parent = parent_name(path);
  if (parent.ends_with(".dist-info") && (name == "METADATA" || name == "RECORD" || name == "direct_url.json"))
    return MetadataKind::python;
  if (parent.ends_with(".egg-info") && name == "PKG-INFO") return MetadataKind::python;
  if (name.ends_with(".egg-link")) return MetadataKind::egg_link;
  if ((parent == "conda-meta" && name.ends_with(".json")) || (parent == "info" && name == "index.json"))
    return MetadataKind::conda;
  if (parent == "DEBIAN" && name == "control") return MetadataKind::control;
  if (name == "status" && folder_of(path).ends_with(kDpkgFolder)) return MetadataKind::dpkg_status;
  const bool dpkg_list =
      parent == "info" && name.ends_with(".list") && grandparent(path).ends_with(kDpkgFolder);
  return dpkg_list ? MetadataKind::dpkg_list : MetadataKind::none;
}

Records read_records(std::string_view path, std::string_view contents) try {
  const std::string_view dpkg_root = path.substr(0, path.rfind(kDpkgFolder));
  switch (metadata_kind(path)) {
    case MetadataKind::python: return read_python_metadata(path, contents);
    case MetadataKind::egg_link: return read_egg_link(path, contents);
    case MetadataKind::conda: return read_conda_metadata(path, contents);
    case MetadataKind::control: return read_debian_packages(grandparent(path), contents);
    case MetadataKind::dpkg_status: return read_debian_packages(dpkg_root, contents);
    case MetadataKind::dpkg_list: return read_dpkg_list(dpkg_root, last_name(path), contents);
    case MetadataKind::none: break;
  }
  return {};
} catch (const nlohmann::json::exception&) {
  return {};
}

}  // namespace

std::string normalised_name(std::string_view name) {
  std::string normal;
  for (const std::string_view word : text::split(name, "-_."))
    normal.append(normal.empty() ? "" : "-").append(word);
  return text::lower(normal);
}

bool is_metadata(std::string_view path) { return metadata_kind(path) != MetadataKind::none; }

MetadataFile read_metadata(std::string path, std::string_view contents) {
  Records records = read_records(path, contents);
  return {std::move(path), std::move(records)};
}

MetadataFile read_rpm_lead(const std::string& base, std::string_view lead) {
  constexpr std::size_t kNameAt = 10;
  constexpr std::size_t kLongestName = 66;
  // The lead holds "name-version-release", and only the name may have dashes of its own.
  const std::string_view label = lead.size() > kNameAt ? Bytes(lead).text(kNameAt, kLongestName) : "";
  const std::size_t version = label.substr(0, label.rfind('-')).rfind('-');
  Package package{.name = std::string(label.substr(0, version)), .manager = PackageManager::rpm};
  if (version != std::string_view::npos) package.version = label.substr(version + 1);
  return {base, {{.key = base + "rpm", .base = base, .package = std::move(package)}}};
}

}  // namespace gpuatlas::binary
