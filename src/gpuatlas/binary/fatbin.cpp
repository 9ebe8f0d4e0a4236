#include "gpuatlas/binary/fatbin.hpp"

#include <fmt/format.h>

#include "gpuatlas/binary/device_elf.hpp"
#include "gpuatlas/binary/ptx_text.hpp"
#include "gpuatlas/binary/unpacked.hpp"

namespace gpuatlas::binary {
namespace {

constexpr std::uint64_t kFatbinHeader = 16;
constexpr std::uint64_t kEntryHeader = 64;
constexpr std::uint64_t kShortestEntryHeader = 48;  ///< Before entries could be packed.
constexpr std::uint64_t kLongestEntryHeader = 1 << 20;

constexpr std::uint64_t kDebugFlag = 0x2;
constexpr std::uint64_t kLz4Flag = 0x2000;
constexpr std::uint64_t kZstdFlag = 0x8000;
constexpr std::uint64_t kObfuscatedFlag = 0x10000;
constexpr std::uint64_t kSpecificFlag = 0x100000;
constexpr std::uint64_t kFamilyFlag = 0x200000;
/// zlib in early toolkits, and a second scheme that is not known.
constexpr std::uint64_t kOtherPackingFlags = 0x1000 | 0x4000;

Kind entry_kind(std::uint16_t code) {
  switch (code) {
    case 0x1: return Kind::ptx;
    case 0x2: return Kind::cubin;
    case 0x8: return Kind::lto;
    case 0x80: return Kind::tile_ir;
    default: return Kind::unknown;
  }
}

bool is_entry_header(Bytes header) {
  if (header.size() < kShortestEntryHeader) return false;
  const std::uint32_t size = header.u32(4);
  return header.u16(0) != 0 && header.u8(3) == 1 && size >= kShortestEntryHeader &&
         size <= kLongestEntryHeader && size % 4 == 0;
}

Image image_of_entry(Kind kind, Bytes header) {
  const std::uint64_t flags = header.u64(40);
  const std::uint32_t number = header.u32(28);
  const bool has_target = number >= 10 && number <= 999;
  if (!has_target && kind != Kind::unknown) throw_damaged("a fatbin entry names no target", header.origin());
  const Suffix suffix = (flags & kSpecificFlag) != 0 ? Suffix::a
                        : (flags & kFamilyFlag) != 0 ? Suffix::f
                                                     : Suffix::base;
  Image image{.kind = kind};
  if (has_target) image.target = nvidia_target(static_cast<int>(number), suffix);
  if (!has_target) image.foreign_target = "unknown";
  if (kind == Kind::tile_ir) image.toolkit = Version{header.u8(27), header.u8(26)};
  if (kind == Kind::ptx) image.ptx_version = Version{header.u16(26), header.u16(24)};
  if (kind == Kind::cubin) image.toolkit = oldest_toolkit_for_abi(header.u16(24), image.target);
  image.compression = (flags & kZstdFlag) != 0  ? Compression::zstd
                      : (flags & kLz4Flag) != 0 ? Compression::lz4
                                                : Compression::none;
  image.debug = (flags & kDebugFlag) != 0;
  image.obfuscated = (flags & (kObfuscatedFlag | kOtherPackingFlags)) != 0;
  image.offset = header.origin() + header.size();
  image.bytes = header.u64(8);
  image.unpacked_bytes = image.compression == Compression::none ? image.bytes : header.u64(56);
  return image;
}

/// Adds what the unpacked code says to what its entry said.
void learn_from_code(Image& image, const Region& code, bool open) {
  if (image.kind == Kind::ptx) {
    if (!identify_ptx(code)) code.damaged("a PTX entry does not begin with .version and .target");
    return open_ptx(code, image);
  }
  if (!is_device_elf(code.head(20).view())) code.damaged("a cubin entry holds no cubin");
  Image found = open ? open_device_elf(code) : identify_device_elf(code);
  if (found.target.renamed().base() != image.target.renamed().base()) {
    code.damaged(fmt::format("an entry for {} holds code for {}", image.target_name(), found.target_name()));
  }
  image.toolkit = found.toolkit;
  image.relocatable = found.relocatable;
  image.empty = found.empty;
  image.self_contained = found.self_contained;
  image.kernels = std::move(found.kernels);
}

void unpack_entry(Image& image, const Region& payload, bool open) try {
  if (image.compression == Compression::lz4) {
    const std::string bytes = unpack_lz4(payload, image.unpacked_bytes, image.unpacked_bytes);
    MemorySource code(bytes, payload.budget());
    learn_from_code(image, Region(code), open);
  } else {
    Unpacked code(Codec::zstd, payload, image.unpacked_bytes);
    learn_from_code(image, Region(code), open);
    if (open) code.finish();
  }
} catch (const TooLarge&) {
  throw;
} catch (const BadInput& error) {
  throw BadInput(fmt::format("the packed image at offset {:#x} is {}", payload.start(), error.what()),
                 error.fix());
}

/// The checks that need only the first bytes, which share a page with the header.
void glance_at_payload(Image& image, const Region& payload) {
  constexpr std::uint64_t kElfHeader = 64;
  constexpr std::uint64_t kBestLz4Ratio = 255;
  if (image.compression == Compression::zstd) {
    if (zstd_content_size(payload).value_or(image.unpacked_bytes) != image.unpacked_bytes) {
      payload.damaged("a fatbin entry and its zstd frame state different sizes");
    }
    return;
  }
  if (image.unpacked_bytes / kBestLz4Ratio > payload.size()) {
    payload.damaged("a fatbin entry states a size that its data cannot unpack to");
  }
  if (image.kind != Kind::cubin) return;
  const std::string head = unpack_start(image, payload, kElfHeader);
  if (head.size() < kElfHeader || !is_device_elf(head)) payload.damaged("a cubin entry holds no cubin");
  MemorySource source(head, payload.budget());
  const ElfHeader header = read_elf_header(Region(source));
  if (header.sections_at >= image.unpacked_bytes) payload.damaged("a cubin is cut off");
  image.relocatable = header.relocatable();
  if (const std::optional<Version> toolkit = image_of_header(header).toolkit) image.toolkit = toolkit;
}

void read_payload(Image& image, const Region& payload, const Depth& depth) {
  if (image.kind == Kind::unknown) return;
  if (payload.size() == 0 || image.unpacked_bytes == 0) payload.damaged("a fatbin entry is empty");
  payload.budget().foresee(image.unpacked_bytes);
  if (image.obfuscated || image.kind == Kind::lto || image.kind == Kind::tile_ir) return;
  glance_at_payload(image, payload);
  const bool open = depth.open || image.unpacked_bytes <= depth.open_up_to;
  if (!open && !(image.kind == Kind::cubin && depth.identify && depth.identify(image))) return;
  if (image.compression == Compression::none) return learn_from_code(image, payload, open);
  unpack_entry(image, payload, open);
}

/// Reads the entries of one container.
class EntryReader {
 public:
  EntryReader(const Depth& depth, Container& container) : depth_(depth), container_(container) {}

  void read_all(const Region& entries) {
    for (std::uint64_t at = 0; at < entries.size();) at += read_entry(entries.from(at));
    for (const PendingPtx& ptx : pending_) {
      if (depth_.ptx.wanted(ptx.entry, container_.images)) read_ptx(ptx);
    }
  }

 private:
  /// PTX that is wanted unless a later entry shows otherwise. A stream moves on, so there it is copied.
  struct PendingPtx {
    std::size_t entry = 0;
    Region payload;
    std::string copy;
  };

  /// Returns the entry's length.
  std::uint64_t read_entry(const Region& rest) {
    const Bytes start = rest.head(kEntryHeader);
    if (!is_entry_header(start)) rest.damaged("a fatbin entry has no valid header");
    const Bytes header = rest.read(0, start.u32(4), "a fatbin entry");
    const Region stored = rest.sub(header.size(), header.u64(8), "a fatbin entry");
    const std::uint64_t length = header.size() + stored.size();

    rest.budget().spend(kImageCost);
    Image& image = container_.images.emplace_back(image_of_entry(entry_kind(header.u16(0)), header));
    if (header.u32(32) != 0 && fits(header.u32(32), header.u32(36), header.size())) {
      container_.source = header.slice(header.u32(32), header.u32(36)).text(0, 1024);
    }
    const bool packed = image.compression != Compression::none;
    const Region payload = packed ? stored.sub(0, header.u32(16), "a packed fatbin entry") : stored;
    const std::size_t entry = container_.images.size() - 1;
    const bool readable_ptx = image.kind == Kind::ptx && !image.obfuscated;
    if (readable_ptx && depth_.ptx.wanted && depth_.ptx.wanted(entry, container_.images)) {
      pending_.push_back({entry, payload});
      if (!payload.in_memory()) pending_.back().copy = payload.head(payload.size()).view();
    }
    read_payload(image, payload, depth_);
    return length;
  }

  void read_ptx(const PendingPtx& ptx) {
    Image& image = container_.images[ptx.entry];
    require_readable_ptx(image.unpacked_bytes);
    MemorySource copy(ptx.copy, ptx.payload.budget());
    const Region payload = ptx.payload.in_memory() ? ptx.payload : Region(copy);
    image.ptx_report = depth_.ptx.read(unpack_start(image, payload, image.unpacked_bytes), PtxOrigin::fatbin);
  }

  const Depth& depth_;
  Container& container_;
  std::vector<PendingPtx> pending_;
};

}  // namespace

std::optional<Container> read_fatbin(const Region& rest, const Depth& depth, bool certain) {
  const Bytes start = rest.head(kFatbinHeader + kEntryHeader);
  const bool has_header = start.size() >= kFatbinHeader && start.u16(4) == 1 && start.u16(6) == kFatbinHeader;
  if (!has_header && certain) rest.damaged("the fatbin header is cut off or of an unknown version");
  if (!has_header) return std::nullopt;
  if (!certain && start.u64(8) != 0 && !is_entry_header(start.from(kFatbinHeader))) return std::nullopt;

  const Region entries = rest.sub(kFatbinHeader, start.u64(8), "a fatbin container");
  Container container{Packaging::fatbin, rest.start(), kFatbinHeader + entries.size()};
  EntryReader(depth, container).read_all(entries);
  return container;
}

}  // namespace gpuatlas::binary
