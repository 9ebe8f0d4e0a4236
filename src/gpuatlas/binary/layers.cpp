#include <algorithm>
#include <nlohmann/json.hpp>

#include "gpuatlas/base/hash.hpp"
#include "gpuatlas/binary/file_names.hpp"
#include "gpuatlas/binary/findings.hpp"

// The formats are those of `docker save` and of the OCI image layout, with its rules for whiteouts.
namespace gpuatlas::binary {
namespace {

/// The path of each layer, from the lowest up.
using ImageLayers = std::vector<std::string>;

nlohmann::json manifest_at(const Findings& findings, const std::string& path) {
  constexpr int kDeepest = 8;
  const auto found = findings.manifests.find(path);
  if (found == findings.manifests.end()) return nlohmann::json::object();
  const auto keep = [](int depth, nlohmann::json::parse_event_t, const nlohmann::json&) {
    return depth < kDeepest;
  };
  return nlohmann::json::parse(found->second, keep);
}

std::string blob_path(const nlohmann::json& descriptor) {
  std::string digest = descriptor.at("digest");
  std::ranges::replace(digest, ':', '/');
  return "blobs/" + digest;
}

/// An index lists manifests and other indexes. Those of other platforms are usually not saved with it.
std::vector<ImageLayers> oci_images(const Findings& findings) {
  std::vector<ImageLayers> images;
  std::set<std::string> seen;
  for (std::vector<std::string> pending = {"index.json"}; !pending.empty();) {
    const nlohmann::json manifest = manifest_at(findings, pending.back());
    pending.pop_back();
    for (const nlohmann::json& inner : manifest.value("manifests", nlohmann::json::array())) {
      if (seen.insert(blob_path(inner)).second) pending.push_back(blob_path(inner));
    }
    ImageLayers layers;
    for (const nlohmann::json& layer : manifest.value("layers", nlohmann::json::array())) {
      // An attestation is stored as an image whose layers are JSON.
      if (!layer.value("mediaType", "").ends_with("json")) layers.push_back(blob_path(layer));
    }
    if (!layers.empty()) images.push_back(std::move(layers));
  }
  return images;
}

/// Empty if the manifests are not those of a container image.
std::vector<ImageLayers> saved_images(const Findings& findings) try {
  const nlohmann::json docker = manifest_at(findings, "manifest.json");
  if (!docker.is_array()) return oci_images(findings);
  std::vector<ImageLayers> images;
  for (const nlohmann::json& image : docker) images.push_back(image.at("Layers"));
  return images;
} catch (const nlohmann::json::exception&) {
  return {};
}

bool replaces(const Layer& layer, std::string_view path) {
  const auto has = [&](std::string_view part) {
    return std::ranges::binary_search(layer.replaced, stable_hash(part));
  };
  if (has("")) return true;
  for (std::size_t end = path.find('/'); end != std::string_view::npos; end = path.find('/', end + 1)) {
    if (has(path.substr(0, end))) return true;
  }
  return has(path);
}

/// Copies what a container sees of one image to `seen`, below `root`.
class ImageFiles {
 public:
  ImageFiles(const Findings& saved, const ImageLayers& layers, std::string root)
      : saved_(saved), layers_(layers), root_(std::move(root)) {}

  void copy_to(Findings& seen) {
    for (layer_ = 0; layer_ < layers_.size(); ++layer_) {
      prefix_ = layers_[layer_] + "/";
      copy_visible(saved_.files, seen.files);
      copy_visible(saved_.unread, seen.unread);
      copy_visible(saved_.metadata, seen.metadata);
      for (const std::string& archive : saved_.archives) {
        if (archive != prefix_ && is_visible(archive)) seen.archives.insert(moved(archive));
      }
      if (!saved_.layers.contains(prefix_))
        seen.unread.push_back({.path = layers_[layer_], .reason = "this layer is not in the saved image"});
    }
  }

 private:
  bool is_visible(const std::string& path) const {
    if (!path.starts_with(prefix_)) return false;
    return std::none_of(layers_.begin() + layer_ + 1, layers_.end(), [&](const std::string& later) {
      const auto found = saved_.layers.find(later + "/");
      return found != saved_.layers.end() && replaces(found->second, path.substr(prefix_.size()));
    });
  }

  std::string moved(const std::string& path) const {
    return path.starts_with(prefix_) ? root_ + path.substr(prefix_.size()) : path;
  }

  template <class Item>
  void copy_visible(const std::vector<Item>& all, std::vector<Item>& visible) const {
    for (const Item& item : all) {
      if (!is_visible(item.path)) continue;
      Item& copy = visible.emplace_back(item);
      copy.path = moved(item.path);
      if constexpr (std::is_same_v<Item, MetadataFile>) {
        for (PackageRecord& record : copy.records) {
          record.key = moved(record.key);
          record.base = moved(record.base);
        }
      }
    }
  }

  const Findings& saved_;
  const ImageLayers& layers_;
  std::string root_;
  std::size_t layer_ = 0;
  std::string prefix_;  ///< Of the paths in that layer.
};

}  // namespace

void Layer::add(std::string_view member) {
  constexpr std::string_view kWhiteout = ".wh.";
  const std::string_view name = last_name(member);
  std::string path(folder_of(member));
  if (name == ".wh..wh..opq") {
    if (!path.empty()) path.pop_back();
  } else {
    path += name.substr(name.starts_with(kWhiteout) ? kWhiteout.size() : 0);
  }
  replaced.push_back(stable_hash(path));
}

bool may_be_manifest(std::string_view path) {
  return path == "manifest.json" || path == "index.json" ||
         (path.starts_with("blobs/") && std::ranges::count(path, '/') == 2);
}

void apply_layers(Findings& findings) {
  constexpr std::size_t kMostLayers = 1024;
  const std::vector<ImageLayers> images = saved_images(findings);
  if (images.empty()) return;
  std::size_t layers = 0;
  for (const ImageLayers& image : images) layers += image.size();
  if (layers > kMostLayers) throw TooLarge("its images have more than the limit of 1,024 layers");

  for (auto& [path, layer] : findings.layers) std::ranges::sort(layer.replaced);
  Findings seen{.files_read = findings.files_read};
  for (const Unread& unread : findings.unread) {
    const bool in_layer = std::ranges::any_of(
        findings.layers, [&](const auto& layer) { return unread.path.starts_with(layer.first); });
    if (!in_layer) seen.unread.push_back(unread);
  }
  for (std::size_t i = 0; i < images.size(); ++i) {
    const std::string root = images.size() == 1 ? "" : "image " + std::to_string(i + 1) + "/";
    ImageFiles(findings, images[i], root).copy_to(seen);
  }
  findings = std::move(seen);
}

}  // namespace gpuatlas::binary
