#include "gpuatlas/binary/search.hpp"

#include <elf.h>

#include <array>

#include "gpuatlas/binary/bundle.hpp"
#include "gpuatlas/binary/device_elf.hpp"
#include "gpuatlas/binary/fatbin.hpp"
#include "gpuatlas/binary/offload.hpp"
#include "gpuatlas/binary/ptx_text.hpp"
#include "gpuatlas/binary/sample.hpp"
#include "gpuatlas/binary/signature.hpp"
#include "gpuatlas/binary/unpacked.hpp"
#include "gpuatlas/os/interrupt.hpp"

namespace gpuatlas::binary {
namespace {

constexpr std::size_t kElfIdentity = 20;

/// Nothing where `read` finds damage: bytes that only look like the start of something.
template <class Read>
auto unless_damaged(const Region& rest, Read read) -> decltype(read()) try {
  return read();
} catch (const TooLarge&) {
  throw;
} catch (const BadInput&) {
  constexpr std::uint64_t kCostOfThrowing = 16 << 10;
  rest.budget().spend(kCostOfThrowing);
  return {};
}

/// Opening goes back from the tables at the end, which in a stream is cheap only while the start is held.
Image open_or_identify(const Region& rest) {
  const ElfHeader header = read_elf_header(rest);
  if (rest.in_memory() || header.sections_at <= Region::kMostHeld) return open_device_elf(rest);
  Image image = identify_device_elf(rest);
  const std::uint64_t table =
      std::uint64_t{header.section_count} * (header.wide ? sizeof(Elf64_Shdr) : sizeof(Elf32_Shdr));
  rest.read(header.sections_at, table, "the ELF section table");
  image.bytes = header.sections_at + table;
  return image;
}

std::optional<Container> read_bare_elf(const Region& rest, bool certain) {
  if (!is_device_elf(rest.head(kElfIdentity).view())) return std::nullopt;
  const auto read = [&]() -> std::optional<Container> {
    Image image = open_or_identify(rest);
    const std::uint64_t bytes = image.bytes;
    return bare_container(std::move(image), rest.start(), bytes);
  };
  return certain ? read() : unless_damaged(rest, read);
}

/// The size of the device ELF file in a frame that states none; nothing if it holds something else.
std::optional<std::uint64_t> measure_packed_elf(const Region& frame) {
  const std::unique_ptr<Decoder> decoder = make_decoder(Codec::zstd, frame);
  std::array<char, kElfIdentity> head{};
  frame.budget().spend(kImageCost);
  if (!is_device_elf({head.data(), decoder->unpack(head)})) return std::nullopt;
  return head.size() + decoder->drain(frame.budget());
}

std::optional<Container> read_packed_elf(const Region& rest, const Depth& depth) {
  const std::unique_ptr<Unpacked> code = unless_damaged(rest, [&]() -> std::unique_ptr<Unpacked> {
    std::optional<std::uint64_t> size = zstd_content_size(rest);
    if (!size) size = measure_packed_elf(rest);
    if (!size) return nullptr;
    auto unpacked = std::make_unique<Unpacked>(Codec::zstd, rest, *size);
    return is_device_elf(Region(*unpacked).head(kElfIdentity).view()) ? std::move(unpacked) : nullptr;
  });
  if (!code) return std::nullopt;
  Image image = depth.open ? open_device_elf(Region(*code)) : identify_device_elf(Region(*code));
  image.compression = Compression::zstd;
  image.unpacked_bytes = code->size();
  return bare_container(std::move(image), rest.start(),
                        depth.open ? code->finish() : zstd_frame_length(rest));
}

std::optional<Container> read_ptx_string(const Region& rest, const Depth& depth) {
  const std::string text = ptx_string(rest);
  if (text.empty()) return std::nullopt;
  return bare_container(read_ptx_module(text, rest.budget(), depth, PtxOrigin::string), rest.start(),
                        text.size());
}

std::optional<Container> read_candidate(Signature signature, const Region& rest, const Depth& depth,
                                        Searched what, bool at_start) {
  const bool certain = what == Searched::gpu_code && at_start;
  switch (signature) {
    case Signature::fatbin: return read_fatbin(rest, depth, certain);
    case Signature::elf: return read_bare_elf(rest, certain);
    case Signature::zstd: return read_packed_elf(rest, depth);
    case Signature::offload: return read_offload_binary(rest);
    case Signature::ptx: return what == Searched::host_file ? read_ptx_string(rest, depth) : std::nullopt;
    case Signature::bundle:
    case Signature::packed_bundle: break;
  }
  return read_bundle(rest, depth, certain);
}

}  // namespace

Container bare_container(Image image, std::uint64_t offset, std::uint64_t bytes) {
  image.offset = offset;
  image.bytes = bytes;
  if (image.compression == Compression::none) image.unpacked_bytes = bytes;
  Container container{Packaging::bare, offset, bytes};
  container.images.push_back(std::move(image));
  return container;
}

Image read_ptx_module(std::string_view text, Budget& budget, const Depth& depth, PtxOrigin origin) {
  MemorySource source(text, budget);
  const Region module(source);
  std::optional<Image> image = identify_ptx(module);
  if (!image) module.damaged("PTX does not begin with .version and .target");
  if (depth.open || origin == PtxOrigin::string) open_ptx(module, *image);
  if (depth.ptx.read) image->ptx_report = depth.ptx.read(text, origin);
  return std::move(*image);
}

std::vector<Container> search(const Region& file, std::uint64_t length, const Depth& asked, Searched what) {
  constexpr std::uint64_t kLongestStep = 2 << 20;
  Sampler sampler;
  Depth depth = asked;
  if (asked.sample) {
    depth.identify = [&](const Image& cubin) {
      return sampler.wants_toolkit(cubin) || (asked.identify && asked.identify(cubin));
    };
  }
  std::uint64_t released = 0;
  std::vector<Container> found;
  for (std::uint64_t at = 0; at < length && fits(at, kSignatureBytes, file.size());) {
    os::throw_if_interrupted();
    file.release_behind(released, at);
    const std::uint64_t starts = std::min(length - at, kLongestStep);
    const std::string_view bytes = file.chunk(at, kSignatureBytes).substr(0, starts + kSignatureBytes - 1);
    if (bytes.size() < kSignatureBytes) break;
    const std::optional<SignatureHit> hit = find_signature(bytes);
    if (!hit) {
      at += bytes.size() - (kSignatureBytes - 1);
      continue;
    }
    at += hit->offset;
    std::optional<Container> container = read_candidate(hit->signature, file.from(at), depth, what, at == 0);
    at += container ? container->bytes : 1;
    if (!container) continue;
    file.budget().spend(kImageCost);
    sampler.name_kernel(*container, file, depth.sample && !depth.open);
    found.push_back(std::move(*container));
  }
  return found;
}

}  // namespace gpuatlas::binary
