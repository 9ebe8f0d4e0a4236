#include "gpuatlas/binary/bundle.hpp"

#include <algorithm>

#include "gpuatlas/base/text.hpp"
#include "gpuatlas/binary/device_elf.hpp"
#include "gpuatlas/binary/unpacked.hpp"

namespace gpuatlas::binary {
namespace {

constexpr std::uint64_t kBundleHeader = 32;
constexpr std::uint64_t kBundleRecord = 24;
constexpr std::uint64_t kMostBundleEntries = 4096;
constexpr std::uint64_t kLongestBundleId = 1024;

void read_code_object(Image& image, const Region& code, bool open) {
  const std::string_view head = code.head(20).view();
  if (head.starts_with(kBitcodeMagic)) {
    image.relocatable = true;
  } else if (is_device_elf(head)) {
    Image found = open ? open_device_elf(code) : image_of_header(read_elf_header(code));
    if (image.target == Target{} && found.target != Target{}) image.target = found.target;
    image.relocatable = found.relocatable;
    image.empty = found.empty;
    image.kernels = std::move(found.kernels);
  } else if (image.target != Target{}) {
    code.damaged("a bundle entry holds no code object");
  }
}

/// Images have their offsets within `bundle`.
Container read_plain_bundle(const Region& bundle, bool read_code, bool open) {
  const Bytes header = bundle.read(0, kBundleHeader, "an offload bundle");
  const std::uint64_t count = header.u64(kBundleMagic.size());
  if (!header.view().starts_with(kBundleMagic) || count == 0 || count > kMostBundleEntries) {
    bundle.damaged("an offload bundle has no valid header");
  }
  Container container{.packaging = Packaging::bundle};
  std::uint64_t at = kBundleHeader;
  for (std::uint64_t i = 0; i < count; ++i) {
    const Bytes record = bundle.read(at, kBundleRecord, "an offload bundle");
    const std::uint64_t offset = record.u64(0);
    const std::uint64_t size = bundle.sub(offset, record.u64(8), "a bundle entry").size();
    const std::uint64_t id_length = record.u64(16);
    if (id_length > kLongestBundleId) bundle.damaged("a bundle entry has no valid name", at);
    std::optional<Image> image =
        image_of_bundle_id(bundle.read(at + kBundleRecord, id_length, "a name").view());
    at += kBundleRecord + id_length;
    container.bytes = std::max({container.bytes, at, offset + size});
    if (!image || size == 0) continue;
    bundle.budget().spend(kImageCost);
    image->offset = offset;
    image->bytes = image->unpacked_bytes = size;
    container.images.push_back(std::move(*image));
  }
  std::ranges::stable_sort(container.images, {}, &Image::offset);
  for (Image& image : container.images) {
    if (image.offset < at) bundle.damaged("the entries of an offload bundle overlap", image.offset);
    at = image.offset + image.bytes;
    if (read_code) read_code_object(image, bundle.sub(image.offset, image.bytes, "a bundle entry"), open);
  }
  return container;
}

/// The count and the first name tell a bundle from the magic as a string in a program.
bool starts_plain_bundle(Bytes start) {
  return start.size() >= kBundleHeader + kBundleRecord && start.view().starts_with(kBundleMagic) &&
         start.u64(24) - 1 < kMostBundleEntries && start.u64(48) - 1 < kLongestBundleId;
}

struct PackedBundleHeader {
  Codec codec = Codec::zstd;
  std::uint64_t length = 0;
  std::optional<std::uint64_t> total;
  std::uint64_t unpacked = 0;
};

std::optional<PackedBundleHeader> packed_bundle_header(Bytes start) {
  if (start.size() < 40 || start.u16(6) > 1) return std::nullopt;
  const Codec codec = start.u16(6) == 0 ? Codec::zlib : Codec::zstd;
  PackedBundleHeader header;
  switch (start.u16(4)) {
    case 1: header = {codec, 20, std::nullopt, start.u32(8)}; break;
    case 2: header = {codec, 24, start.u32(8), start.u32(12)}; break;
    case 3: header = {codec, 32, start.u64(8), start.u64(16)}; break;
    default: return std::nullopt;
  }
  const Bytes stream = start.from(header.length);
  const bool is_zlib = (stream.u8(0) & 0xf) == 8 && (stream.u8(0) << 8 | stream.u8(1)) % 31 == 0;
  const bool sound = codec == Codec::zlib ? is_zlib : stream.view().starts_with(kZstdMagic);
  return sound ? std::optional(header) : std::nullopt;
}

Container read_packed_bundle(const Region& rest, const PackedBundleHeader& header, bool open) {
  const Region whole = header.total ? rest.sub(0, *header.total, "a packed offload bundle") : rest;
  Unpacked plain(header.codec, whole.from(header.length), header.unpacked);
  Container container = read_plain_bundle(Region(plain), open, open);
  const std::uint64_t length = open || !header.total ? header.length + plain.finish() : 0;
  container.bytes = header.total.value_or(length);
  const double ratio = static_cast<double>(container.bytes) / static_cast<double>(header.unpacked);
  for (Image& image : container.images) {
    image.compression = header.codec == Codec::zlib ? Compression::zlib : Compression::zstd;
    image.offset = 0;
    image.bytes =
        std::max<std::uint64_t>(1, static_cast<std::uint64_t>(static_cast<double>(image.bytes) * ratio));
  }
  return container;
}

}  // namespace

std::optional<Image> image_of_bundle_id(std::string_view id) {
  if (id.starts_with("host-") || !text::contains(id, "-amd-")) return std::nullopt;
  const std::size_t processor = id.find("-gfx");
  const std::string_view name =
      id.substr((processor != std::string_view::npos ? processor : id.rfind('-')) + 1);
  return amd_image(name.empty() ? id : name);
}

Image amd_image(std::string_view name) {
  const std::optional<Target> target = parse_any_target(name);
  if (target && target->is_amd()) return {.kind = Kind::amdgpu, .target = *target};
  return {.kind = name == kAmdSpirv ? Kind::spirv : Kind::amdgpu, .foreign_target = std::string(name)};
}

std::optional<Container> read_bundle(const Region& rest, const Depth& depth, bool certain) {
  const Bytes start = rest.head(kBundleHeader + kBundleRecord);
  std::optional<Container> container;
  if (!start.view().starts_with(kPackedBundleMagic)) {
    if (certain || starts_plain_bundle(start)) container = read_plain_bundle(rest, true, depth.open);
  } else if (const std::optional<PackedBundleHeader> header = packed_bundle_header(start)) {
    container = read_packed_bundle(rest, *header, depth.open);
  } else if (certain) {
    rest.damaged("the header of a packed offload bundle is cut off or of an unknown version");
  }
  if (!container) return std::nullopt;
  container->offset = rest.start();
  for (Image& image : container->images) image.offset += rest.start();
  return container;
}

}  // namespace gpuatlas::binary
