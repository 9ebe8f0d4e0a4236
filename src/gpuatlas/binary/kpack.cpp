#include "gpuatlas/binary/kpack.hpp"

#include <nlohmann/json.hpp>

#include "gpuatlas/binary/bundle.hpp"

// The layout is that of ROCm/rocm-kpack: a header of 16 bytes, the code, and a table of contents in
// MessagePack.
namespace gpuatlas::binary {
namespace {

/// Builds the value as nlohmann's own reader does, but stops at a depth or a count that no real table has.
class BoundedMessagePack : public nlohmann::detail::json_sax_dom_parser<nlohmann::json> {
 public:
  BoundedMessagePack(nlohmann::json& value, std::size_t bytes) : json_sax_dom_parser(value), bytes_(bytes) {}

  bool start_object(std::size_t size) { return enter(size) && json_sax_dom_parser::start_object(size); }
  bool start_array(std::size_t size) { return enter(size) && json_sax_dom_parser::start_array(size); }
  bool end_object() { return leave() && json_sax_dom_parser::end_object(); }
  bool end_array() { return leave() && json_sax_dom_parser::end_array(); }

 private:
  static constexpr int kDeepest = 32;
  bool enter(std::size_t size) { return ++depth_ <= kDeepest && size <= bytes_; }
  bool leave() { return --depth_ >= 0; }

  std::size_t bytes_;
  int depth_ = 0;
};

/// Calls `use` with the value at the start of `bytes`. Any fault in its form or its fields is damage.
template <class Use>
auto with_message_pack(Bytes bytes, Use use) try {
  nlohmann::json value;
  BoundedMessagePack reader(value, bytes.size());
  if (!nlohmann::json::sax_parse(bytes.view(), &reader, nlohmann::json::input_format_t::msgpack, false))
    throw_damaged("a kpack table is nested too deeply or cut off", bytes.origin());
  return use(value);
} catch (const nlohmann::json::exception&) {
  throw_damaged("a kpack table is not valid", bytes.origin());
}

}  // namespace

KpackReference read_kpack_reference(Bytes section) {
  return with_message_pack(section, [](const nlohmann::json& value) {
    KpackReference reference{value.at("kernel_name"), value.at("kpack_search_paths")};
    constexpr std::string_view kTargetMark = "@GFXARCH@";
    for (std::string& pattern : reference.patterns) {
      const std::size_t mark = pattern.find(kTargetMark);
      if (mark != std::string::npos) pattern.replace(mark, kTargetMark.size(), "*");
    }
    return reference;
  });
}

std::vector<Container> read_kpack(const Region& file) {
  constexpr std::uint64_t kKpackHeader = 16;
  constexpr std::uint64_t kLongestTable = 16 << 20;
  const Bytes header = file.read(0, kKpackHeader, "a kpack header");
  if (header.u32(4) != 1) throw CannotTell("it is a kpack archive of a version after 1", "update gpuatlas");
  const std::uint64_t code_bytes = header.u64(8);
  const Bytes table = file.from(code_bytes).head(kLongestTable + 1);
  if (table.size() > kLongestTable) throw CannotTell("its kpack table is over the limit of 16 MiB");

  std::vector<Container> containers;
  double unpacked_total = 0;
  with_message_pack(table, [&](const nlohmann::json& value) {
    const bool packed = value.at("compression_scheme") != "none";
    for (const auto& [name, targets] : value.at("toc").items()) {
      Container& container =
          containers.emplace_back(Container{.packaging = Packaging::kpack, .source = name});
      for (const auto& [target, entry] : targets.items()) {
        file.budget().spend(kImageCost);
        Image& image = container.images.emplace_back(amd_image(target));
        image.compression = packed ? Compression::zstd : Compression::none;
        image.unpacked_bytes = entry.value("original_size", std::uint64_t{0});
        unpacked_total += static_cast<double>(image.unpacked_bytes);
      }
    }
  });
  // The table states no stored sizes, so each image gets its share of the archive.
  for (Container& container : containers) {
    for (Image& image : container.images) {
      const double share = static_cast<double>(image.unpacked_bytes) / std::max(1.0, unpacked_total);
      image.bytes = static_cast<std::uint64_t>(share * static_cast<double>(code_bytes));
      container.bytes += image.bytes;
    }
  }
  return containers;
}

}  // namespace gpuatlas::binary
