#include "gpuatlas/loading/parts.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

namespace gpuatlas::loading {
namespace {

using binary::CodeFile;
using binary::Container;
using binary::Image;
using binary::Packaging;

bool is_link_input(const CodeFile& file, const Container& container) {
  const auto is_lto = [](const Image& image) { return image.kind == binary::Kind::lto; };
  const auto awaits_link = [&](const Image& image) {
    // The driver loads a relocatable cubin that lacks no symbol.
    return image.relocatable && (file.is_host_file() || !image.self_contained);
  };
  if (std::ranges::any_of(container.images, awaits_link)) return true;
  if (!file.is_host_file()) return false;
  // Libraries keep LTO IR for nvJitLink among their data.
  return container.section.starts_with(".nv_fatb") ? std::ranges::all_of(container.images, is_lto)
                                                   : std::ranges::any_of(container.images, is_lto);
}

PartRole role_of(const CodeFile& file, const Container& container, bool device_linked) {
  if (device_linked && container.for_device_link()) return PartRole::relinkable;
  if (is_link_input(file, container)) return PartRole::unlinked;
  if (!file.is_host_file()) return PartRole::stand_alone;
  // A file with no section table does not say where a container lies.
  const bool registered = container.section.starts_with(".nv_fatb") ||
                          container.section.starts_with(".hip_fat") ||
                          (container.section.empty() && container.packaging != Packaging::bare);
  return registered ? PartRole::registered : PartRole::embedded;
}

/// All that a verdict can depend on.
auto load_traits(const Image& image) {
  return std::tuple(image.kind, image.target.hash(), image.ptx_version, image.toolkit, image.compression,
                    image.ptx_report);
}

/// The link step's empty cubin comes from the toolkit whose runtime a program links statically.
std::optional<Version> runtime_of(const CodeFile& file) {
  std::optional<Version> runtime = file.runtime;
  for (const Container& container : file.containers) {
    const std::optional<Version> toolkit = container.images.front().toolkit;
    if (file.linked && !file.runtime && is_empty(container) && toolkit)
      runtime = std::max(runtime.value_or(Version{}), Version{toolkit->major});
  }
  return runtime;
}

class FileParts {
 public:
  explicit FileParts(const CodeFile& file)
      : common_{.file = file.path,
                .module = file.archive.value_or(file.path),
                .name_kind = binary::kind_of_name(file.archive.value_or(file.path)),
                .in_object = file.is_host_file() && !file.linked,
                .dependency = file.dependency,
                .runtime = runtime_of(file)} {}

  void add(const Container& container, PartRole role) {
    Key key{role, {}};
    std::ranges::transform(container.images, std::back_inserter(key.second), load_traits);
    const auto [place, is_new] = places_.try_emplace(std::move(key), groups_.size());
    if (is_new) {
      groups_.push_back(common_);
      groups_.back().role = role;
      groups_.back().images = container.images;
    }
    PartGroup& group = groups_[place->second];
    group.offsets.push_back(container.offset);
    group.bytes += std::ranges::max_element(container.images, {}, &Image::unpacked_bytes)->unpacked_bytes;
    if (group.example.empty()) group.example = container.kernel.empty() ? container.source : container.kernel;
  }

  std::vector<PartGroup> take() { return std::move(groups_); }

 private:
  using Key = std::pair<PartRole, std::vector<decltype(load_traits({}))>>;
  PartGroup common_;
  std::vector<PartGroup> groups_;
  std::map<Key, std::size_t> places_;
};

/// The bare images of a file as one container, with one image of each sort.
class BareImages {
 public:
  void add(const Container& bare) {
    if (all_.images.empty()) all_.offset = bare.offset;
    if (all_.kernel.empty()) all_.kernel = bare.kernel;
    for (const Image& image : bare.images) {
      if (!traits_.insert(load_traits(image)).second) continue;
      // The program unpacks it, not the driver.
      all_.images.emplace_back(image).compression = binary::Compression::none;
    }
  }

  const Container& container() const { return all_; }

 private:
  Container all_;
  std::set<decltype(load_traits({}))> traits_;
};

}  // namespace

bool is_empty(const Container& container) { return std::ranges::all_of(container.images, &Image::empty); }

std::size_t generations(std::span<const Image> images) {
  std::set<std::pair<int, std::string_view>> distinct;
  for (const Image& image : images)
    distinct.emplace(image.target.version().major, image.target.is_amd() ? architecture(image.target) : "");
  return distinct.size();
}

bool has_only_suffixes(std::span<const Image> images) {
  return std::ranges::all_of(images, [](const Image& image) { return image.target.suffix != Suffix::base; });
}

bool PartGroup::is_specialised() const { return generations(images) == 1 || has_only_suffixes(images); }

std::vector<PartGroup> parts_of(const CodeFile& file, bool keep_empty) {
  const bool device_linked =
      file.linked && !std::ranges::all_of(file.containers, &Container::for_device_link);
  FileParts parts(file);
  std::map<PartRole, BareImages> bare;
  for (const Container& container : file.containers) {
    const PartRole role = role_of(file, container, device_linked);
    if (!keep_empty && file.is_host_file() && role != PartRole::relinkable && is_empty(container)) continue;
    if (container.packaging == Packaging::bare) {
      bare[role].add(container);
    } else {
      parts.add(container, role);
    }
  }
  for (const auto& [role, images] : bare) parts.add(images.container(), role);
  return parts.take();
}

}  // namespace gpuatlas::loading
