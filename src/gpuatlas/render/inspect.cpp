#include "gpuatlas/render/inspect.hpp"

#include <cxxabi.h>
#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <memory>
#include <nlohmann/json.hpp>

#include "gpuatlas/base/text.hpp"
#include "gpuatlas/binary/file_names.hpp"
#include "gpuatlas/render/table.hpp"

namespace gpuatlas::render {
namespace {

using binary::CodeFile;
using binary::Container;
using binary::Image;
using binary::Inventory;

std::string decimal_size(std::uint64_t bytes) {
  if (bytes < 1000) return fmt::format("{} B", bytes);
  double size = static_cast<double>(bytes) / 1000;
  std::string_view units = "kMGT";
  for (; size >= 999.95 && units.size() > 1; units.remove_prefix(1)) size /= 1000;
  return fmt::format("{:.1f} {}B", size, units[0]);
}

std::string size_bar(std::uint64_t value, std::uint64_t largest, const Style& style) {
  const std::uint64_t width = style.width == 0 ? 24 : std::clamp<std::uint64_t>(style.width, 60, 80) - 56;
  constexpr std::string_view kEighths[] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
  const std::uint64_t eighths =
      std::max<std::uint64_t>(1, value * width * 8 / std::max<std::uint64_t>(1, largest));
  std::string bar;
  for (std::uint64_t i = 0; i < eighths / 8; ++i) bar += "█";
  return bar.append(kEighths[eighths % 8]);
}

struct CodeSizes {
  std::size_t containers = 0;
  std::size_t bare = 0;
  std::size_t images = 0;
  std::uint64_t image_bytes = 0;
  std::uint64_t code_bytes = 0;  ///< With headers and padding.
  std::uint64_t file_bytes = 0;

  void add(const CodeFile& file) {
    file_bytes += file.bytes;
    for (const Container& container : file.containers) {
      ++(container.packaging == binary::Packaging::bare ? bare : containers);
      code_bytes += container.bytes;
      images += container.images.size();
      for (const Image& image : container.images) image_bytes += image.bytes;
    }
  }
};

CodeSizes code_sizes(std::span<const CodeFile> files) {
  CodeSizes sizes;
  for (const CodeFile& file : files) sizes.add(file);
  return sizes;
}

std::string totals_table(const Inventory& inventory, const Style& style) {
  const std::vector<binary::TargetTotal> totals = binary::totals_by_target(inventory);
  const std::uint64_t largest = std::ranges::max_element(totals, {}, &binary::TargetTotal::bytes)->bytes;
  Table table({"kind", "target", ">images", ">unpacked", ">size", ""});
  for (const binary::TargetTotal& total : totals) {
    table.add({fmt::format("{}{}", kind_name(total.kind), total.relocatable ? " (relocatable)" : ""),
               text::printable(total.name), text::grouped(total.count), decimal_size(total.unpacked_bytes),
               decimal_size(total.bytes), size_bar(total.bytes, largest, style)});
  }
  return table.text({style.colour, 0});
}

std::string largest_files_table(const Inventory& inventory, const Style& style) {
  constexpr std::size_t kShown = 12;
  std::vector<std::pair<CodeSizes, const CodeFile*>> files;
  for (const CodeFile& file : inventory.files) files.emplace_back(code_sizes({&file, 1}), &file);
  std::ranges::stable_sort(files, std::greater(), [](const auto& entry) { return entry.first.code_bytes; });
  Table table({">images", ">size", "file"});
  for (const auto& [sizes, file] : std::span(files).first(std::min(kShown, files.size()))) {
    table.add({text::grouped(sizes.images), decimal_size(sizes.code_bytes), text::printable(file->path)});
  }
  if (files.size() > kShown)
    table.add({"", "", fmt::format("and {} more; --list shows all", files.size() - kShown)});
  return table.text(style);
}

std::string image_remarks(const Image& image) {
  std::string remarks;
  const auto add = [&](const std::string& remark) { remarks += (remarks.empty() ? "" : ", ") + remark; };
  if (image.ptx_version) add("version " + to_string(*image.ptx_version));
  if (image.compression != binary::Compression::none) {
    add(fmt::format("{} of {}", compression_name(image.compression), decimal_size(image.unpacked_bytes)));
  }
  if (image.relocatable) add("relocatable");
  if (image.debug) add("debug");
  if (image.obfuscated) add("obfuscated");
  return remarks;
}

std::string image_listing(const Inventory& inventory, bool kernels, const Style& style) {
  std::string out;
  for (const CodeFile& file : inventory.files) {
    if (!file.path.empty()) out += style.bold(text::printable(file.path, 1024)) + "\n";
    for (const Container& container : file.containers) {
      out += fmt::format("{} at {:#x}", packaging_name(container.packaging), container.offset);
      if (!container.section.empty()) out += " in " + text::printable(container.section);
      if (!container.source.empty()) out += " from " + text::printable(container.source);
      out += '\n';
      for (const Image& image : container.images) {
        out +=
            fmt::format("  {:7} {:8} {:>9}  {}", kind_name(image.kind), text::printable(image.target_name()),
                        decimal_size(image.bytes), image_remarks(image));
        out.erase(out.find_last_not_of(' ') + 1).push_back('\n');
        for (const std::string& kernel : std::span(image.kernels).first(kernels ? image.kernels.size() : 0)) {
          out += "    " + readable_symbol(kernel) + "\n";
        }
      }
    }
  }
  return out + "\n";
}

/// A library has thousands of images, so members are appended without the search that `[]` makes.
Json image_json(const CodeFile& file, std::size_t container, const Image& image, bool kernels) {
  Json json = Json::object();
  auto& members = json.get_ref<Json::object_t&>();
  members.reserve(12);
  members.emplace_back("kind", kind_name(image.kind));
  members.emplace_back("target", image.target_name());
  members.emplace_back("bytes", image.bytes);
  members.emplace_back("unpacked_bytes", image.unpacked_bytes);
  members.emplace_back("compression", compression_name(image.compression));
  members.emplace_back("container", container);
  members.emplace_back("offset", image.offset);
  if (!file.path.empty()) members.emplace_back("file", file.path);
  if (image.ptx_version) members.emplace_back("ptx_version", to_string(*image.ptx_version));
  if (image.relocatable) members.emplace_back("relocatable", true);
  if (image.debug) members.emplace_back("debug", true);
  if (kernels) members.emplace_back("kernels", image.obfuscated ? Json() : Json(image.kernels));
  return json;
}

Json container_json(const CodeFile& file, const Container& container) {
  Json json = Json::object();
  auto& members = json.get_ref<Json::object_t&>();
  members.reserve(6);
  members.emplace_back("packaging", packaging_name(container.packaging));
  members.emplace_back("offset", container.offset);
  members.emplace_back("bytes", container.bytes);
  if (!file.path.empty()) members.emplace_back("file", file.path);
  if (!container.section.empty()) members.emplace_back("section", container.section);
  if (!container.source.empty()) members.emplace_back("source", container.source);
  return json;
}

}  // namespace

std::string readable_symbol(const std::string& symbol) {
  constexpr std::size_t kLongestShown = 4096;
  // Each back-reference can double the demangled name, so one with very many stays mangled.
  const bool safe =
      symbol.starts_with("_Z") && std::ranges::count(symbol, 'S') + std::ranges::count(symbol, 'T') <= 40;
  const std::unique_ptr<char, decltype(&std::free)> name(
      safe ? abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr) : nullptr, &std::free);
  return text::printable(name ? std::string_view(name.get()) : std::string_view(symbol), kLongestShown);
}

// In the Itanium ABI, a name is a run of identifiers with their lengths, and template arguments follow it.
std::string short_symbol(std::string_view symbol) {
  constexpr std::size_t kLongestShown = 60;
  std::string name;
  std::string_view rest = symbol.starts_with("_Z")
                              ? symbol.substr(std::min(symbol.find_first_not_of("_ZNLK"), symbol.size()))
                              : "";
  const bool nested = symbol.starts_with("_ZN");
  for (std::size_t length = 0; nested || name.empty();) {
    const auto [end, error] = std::from_chars(rest.data(), rest.data() + rest.size(), length);
    if (error != std::errc{}) break;
    const std::string_view identifier = rest.substr(end - rest.data(), length);
    rest.remove_prefix(end - rest.data() + identifier.size());
    const bool anonymous = identifier.starts_with("_GLOBAL__N") || identifier.starts_with("_INTERNAL_");
    if (!anonymous) name.append(name.empty() ? "" : "::").append(identifier);
  }
  // What is not mangled may be the path of a source file.
  if (name.empty()) name = binary::last_name(symbol);
  // Generated names differ at their end as often as at their start.
  if (name.size() > kLongestShown) name.replace(kLongestShown / 2, name.size() - kLongestShown, "...");
  return text::printable(name);
}

std::string to_text(const Inventory& inventory, InspectDetail detail, const Style& style) {
  const std::string name = style.bold(text::printable(inventory.path));
  std::string skipped;
  if (!inventory.unread.empty()) {
    const binary::Unread& first = inventory.unread.front();
    skipped = fmt::format(
        "Not read: {}{}: {}.\n",
        inventory.unread.size() == 1 ? "" : text::count(inventory.unread.size(), "file") + ", such as ",
        text::printable(first.path.empty() ? inventory.path : first.path), first.reason);
  }
  if (inventory.files.empty())
    return fmt::format("{}: no GPU code{}\n{}", name, skipped.empty() ? "" : " was found", skipped);

  const CodeSizes sizes = code_sizes(inventory.files);
  const bool several = !inventory.files[0].path.empty();
  std::string out = detail == InspectDetail::totals
                        ? ""
                        : image_listing(inventory, detail == InspectDetail::kernels, style);
  out += fmt::format("{}: {}", name, text::count(sizes.images, "image"));
  if (sizes.containers != 0 && sizes.bare != 0)
    out += fmt::format(", {} bare and the rest", text::grouped(sizes.bare));
  if (sizes.containers != 0) out += " in " + text::count(sizes.containers, "container");
  if (several) {
    out += fmt::format(", in {} of {}", text::grouped(inventory.files.size()),
                       text::count(inventory.files_read, "file"));
  }
  out += "\n\n" + totals_table(inventory, style) + "\n";
  if (several) out += largest_files_table(inventory, style) + "\n";
  return out + fmt::format("{} {}: {} of images, {} of their headers and padding, {} of other data.\n{}",
                           decimal_size(sizes.file_bytes), several ? "in the files with GPU code" : "in all",
                           decimal_size(sizes.image_bytes),
                           decimal_size(sizes.code_bytes - std::min(sizes.code_bytes, sizes.image_bytes)),
                           decimal_size(sizes.file_bytes - std::min(sizes.file_bytes, sizes.code_bytes)),
                           skipped);
}

Json to_json(const Inventory& inventory, InspectDetail detail) {
  Json totals = Json::array();
  for (const binary::TargetTotal& total : binary::totals_by_target(inventory)) {
    totals.push_back({{"kind", kind_name(total.kind)},
                      {"target", total.name},
                      {"relocatable", total.relocatable},
                      {"count", total.count},
                      {"bytes", total.bytes},
                      {"unpacked_bytes", total.unpacked_bytes}});
  }
  Json skipped = Json::array();
  for (const binary::Unread& unread : inventory.unread) skipped.push_back(unread.path);
  Json containers = Json::array();
  Json images = Json::array();
  for (const CodeFile& file : inventory.files) {
    for (const Container& container : file.containers) {
      for (const Image& image : container.images) {
        images.push_back(image_json(file, containers.size(), image, detail == InspectDetail::kernels));
      }
      containers.push_back(container_json(file, container));
    }
  }
  Json json = {{"path", inventory.path},
               {"format", format_name(inventory.format)},
               {"bytes", inventory.bytes},
               {"has_gpu_code", !inventory.files.empty()},
               {"files_read", inventory.files_read},
               {"skipped", std::move(skipped)},
               {"totals", std::move(totals)},
               {"containers", nullptr},
               {"images", nullptr}};
  // Adding a key would copy the members before it.
  json["containers"] = std::move(containers);
  json["images"] = std::move(images);
  return json;
}

}  // namespace gpuatlas::render
