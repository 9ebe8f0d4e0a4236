#include "gpuatlas/binary/sample.hpp"

#include <algorithm>

#include "gpuatlas/binary/unpacked.hpp"

namespace gpuatlas::binary {
namespace {

/// One block of zstd. The names of a cubin's sections and a code object's symbols come before their code.
constexpr std::uint64_t kSampledBytes = 128 << 10;

std::string_view name_after(std::string_view bytes, std::string_view marker, std::string_view ends) {
  const std::size_t at = bytes.find(marker);
  if (at == std::string_view::npos) return {};
  bytes.remove_prefix(at + marker.size());
  const std::size_t end = bytes.find_first_of(ends);
  return end == std::string_view::npos ? std::string_view() : bytes.substr(0, end);
}

/// Empty if the start of the image names none.
std::string_view first_kernel(Kind kind, std::string_view start) {
  constexpr std::string_view kNul("\0", 1);
  if (kind == Kind::ptx) return name_after(start, ".entry ", "( \t\r\n{");
  // Only a kernel has a section for its parameters.
  if (kind == Kind::cubin) return name_after(start, ".nv.constant0.", kNul);
  // A kernel's descriptor is a symbol of its name and `.kd`.
  const std::size_t end = start.find(std::string_view(".kd\0", 4));
  if (end == std::string_view::npos) return {};
  return start.substr(0, end).substr(start.rfind('\0', end) + 1);
}

bool can_sample(const Container& container, const Image& image) {
  const bool in_packed_bundle =
      container.packaging == Packaging::bundle && image.compression != Compression::none;
  return (image.is_machine_code() || image.kind == Kind::ptx) && !image.obfuscated && !image.empty &&
         !in_packed_bundle;
}

}  // namespace

void Sampler::name_kernel(Container& container, const Region& file, bool may_unpack) {
  std::vector<Target> list;
  for (const Image& image : container.images) {
    if (container.kernel.empty() && !image.kernels.empty()) container.kernel = image.kernels.front();
    list.push_back(image.target);
  }
  if (!container.kernel.empty() || !may_unpack || named_lists_.contains(list)) return;
  // From the last image, which a stream has not yet passed.
  for (std::size_t i = container.images.size(); i-- > 0;) {
    const Image& image = container.images[i];
    const std::uint64_t offset = image.offset - file.start();
    if (!can_sample(container, image) || !file.holds(offset)) continue;
    // Unpacking all of an LZ4 block would need its exact length, and `bytes` includes padding.
    const std::uint64_t most = std::min(kSampledBytes, image.unpacked_bytes - 1);
    container.kernel =
        first_kernel(image.kind, unpack_start(image, file.sub(offset, image.bytes, "an image"), most));
    // A small image with no kernel is worth another try, and a large one is not.
    if (!container.kernel.empty() || most == kSampledBytes) named_lists_.insert(std::move(list));
    return;
  }
}

}  // namespace gpuatlas::binary
