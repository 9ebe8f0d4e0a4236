#include "gpuatlas/binary/offload.hpp"

#include <map>

#include "gpuatlas/binary/bundle.hpp"

// The layout is that of llvm/Object/OffloadBinary.h.
namespace gpuatlas::binary {
namespace {

constexpr std::uint64_t kOffloadHeader = 32;
constexpr std::uint64_t kOffloadEntry = 40;
constexpr std::uint64_t kLongestOffloadTables = 64 << 10;
constexpr std::uint16_t kBitcodeImage = 2;
constexpr std::uint16_t kSpirvImage = 6;

/// Nothing unless the entry holds bitcode or SPIR-V for a GPU. `tables` starts where the offload binary does.
std::optional<Image> image_of_offload_entry(Bytes tables, Bytes entry) {
  if (entry.u16(0) != kBitcodeImage && entry.u16(0) != kSpirvImage) return std::nullopt;
  // Version 1 pairs two offsets. Version 2 adds the length of the value.
  const std::uint64_t record = tables.u32(4) == 1 ? 16 : 24;
  std::map<std::string_view, std::string_view> strings;
  for (std::uint64_t i = 0; i < entry.u64(16); ++i) {
    const Bytes pair = tables.slice(entry.u64(8) + i * record, record);
    strings[tables.text(pair.u64(0), 64)] = tables.text(pair.u64(8), 256);
  }
  const std::string_view triple = strings["triple"];
  const std::optional<Target> target = parse_any_target(strings["arch"]);
  Image image{.target = target.value_or(Target{}), .relocatable = true};
  if (triple.starts_with("amdgcn")) {
    image.kind = Kind::amdgpu;
  } else if (triple.starts_with("nvptx")) {
    image.kind = Kind::lto;
  } else if (triple.starts_with("spir")) {
    image.kind = Kind::spirv;
  } else {
    return std::nullopt;
  }
  if (!target) image.foreign_target = strings["arch"].empty() ? triple : strings["arch"];
  image.offset = tables.origin() + entry.u64(24);
  image.bytes = image.unpacked_bytes = entry.u64(32);
  return image;
}

}  // namespace

std::optional<Container> read_offload_binary(const Region& rest) {
  const Bytes header = rest.head(kOffloadHeader);
  if (header.size() < kOffloadHeader || header.u64(16) != kOffloadHeader) return std::nullopt;
  const std::uint32_t version = header.u32(4);
  if (version == 0) return std::nullopt;
  if (version > 2) throw CannotTell("it holds an offload binary of a version after 2", "update gpuatlas");
  // The last field was the size of the one entry, and became the number of entries.
  const std::uint64_t count = version == 1 ? 1 : header.u64(24);
  const Region whole = rest.sub(0, header.u64(8), "an offload binary");
  const Bytes tables = whole.head(kLongestOffloadTables);
  Container container{.packaging = Packaging::bare, .offset = rest.start(), .bytes = whole.size()};
  for (std::uint64_t i = 0; i < count; ++i) {
    rest.budget().spend(kImageCost);
    const Bytes entry = tables.slice(kOffloadHeader + i * kOffloadEntry, kOffloadEntry);
    whole.sub(entry.u64(24), entry.u64(32), "the image of an offload binary");
    if (std::optional<Image> image = image_of_offload_entry(tables, entry))
      container.images.push_back(std::move(*image));
  }
  return container.images.size() == count && count != 0 ? std::optional(std::move(container)) : std::nullopt;
}

}  // namespace gpuatlas::binary
