#include "gpuatlas/binary/signature.hpp"

#include <cstring>

#include "gpuatlas/binary/bundle.hpp"
#include "gpuatlas/binary/decoder.hpp"
#include "gpuatlas/binary/elf.hpp"
#include "gpuatlas/binary/fatbin.hpp"
#include "gpuatlas/binary/offload.hpp"
#include "gpuatlas/binary/ptx_text.hpp"

namespace gpuatlas::binary {
namespace {

constexpr std::uint32_t first_word(std::string_view magic) {
  std::uint32_t word = 0;
  for (int i = 3; i >= 0; --i) word = word << 8 | static_cast<unsigned char>(magic[i]);
  return word;
}

/// In the order of `Signature`.
constexpr std::uint32_t kSignatureWords[] = {first_word(kFatbinMagic),       first_word(kZstdMagic),
                                             first_word(kElfMagic),          first_word(kBundleMagic),
                                             first_word(kPackedBundleMagic), first_word(kOffloadMagic),
                                             first_word(kPtxMagic)};

constexpr std::size_t kSignatureBlock = 64;

/// Two bytes of a signature that are rare in host code and in symbol names: the middle two, but the first two
/// of `.version`.
constexpr std::int16_t rare_pair(Signature signature) {
  const std::uint32_t word = kSignatureWords[static_cast<std::size_t>(signature)];
  return static_cast<std::int16_t>(signature == Signature::ptx ? word : word >> 8);
}

/// The offset of the first block in which the rare pair of a signature starts, or where whole blocks end.
/// `Lanes` is a vector of 16-bit numbers.
template <class Lanes>
[[gnu::always_inline]] inline std::size_t skip_blocks(std::string_view bytes, std::size_t at) {
  using enum Signature;
  constexpr std::int16_t kFatbin = rare_pair(fatbin), kZstd = rare_pair(zstd), kElf = rare_pair(elf),
                         kBundle = rare_pair(bundle), kPackedBundle = rare_pair(packed_bundle),
                         kOffload = rare_pair(offload), kPtx = rare_pair(ptx);
  const char* const data = bytes.data();
  for (; at + kSignatureBlock + kSignatureBytes <= bytes.size(); at += kSignatureBlock) {
    Lanes found{};
    // Each vector is loaded twice, for the pairs at even and at odd offsets.
#pragma GCC unroll 8
    for (std::size_t i = 0; i < 2 * kSignatureBlock / sizeof(Lanes); ++i) {
      Lanes pairs;
      std::memcpy(&pairs, data + at + i % 2 + i / 2 * sizeof(Lanes), sizeof pairs);
      found |= (pairs == kFatbin) | (pairs == kZstd) | (pairs == kElf) | (pairs == kBundle) |
               (pairs == kPackedBundle) | (pairs == kOffload) | (pairs == kPtx);
    }
    std::uint64_t words[sizeof(Lanes) / 8];
    std::memcpy(words, &found, sizeof words);
    std::uint64_t any = 0;
#pragma GCC unroll 4
    for (const std::uint64_t word : words) any |= word;
    if (any != 0) break;
  }
  return at;
}

using NarrowLanes [[gnu::vector_size(16)]] = std::int16_t;

#ifdef __x86_64__
[[gnu::target("avx2")]] std::size_t skip_blocks_avx2(std::string_view bytes, std::size_t at) {
  using WideLanes [[gnu::vector_size(32)]] = std::int16_t;
  return skip_blocks<WideLanes>(bytes, at);
}
#endif

std::size_t next_candidate_block(std::string_view bytes, std::size_t at) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2")) return skip_blocks_avx2(bytes, at);
#endif
  return skip_blocks<NarrowLanes>(bytes, at);
}

}  // namespace

std::optional<SignatureHit> find_signature(std::string_view bytes) {
  for (std::size_t block = 0; block + kSignatureBytes <= bytes.size() + 1; block += kSignatureBlock) {
    block = next_candidate_block(bytes, block);
    // A signature whose middle pair starts this block begins in the one before.
    for (std::size_t at = block == 0 ? 0 : block - 1;
         at < block + kSignatureBlock && at + kSignatureBytes <= bytes.size(); ++at) {
      std::uint32_t word = 0;
      std::memcpy(&word, bytes.data() + at, sizeof word);
#pragma GCC unroll 7
      for (std::size_t i = 0; i < std::size(kSignatureWords); ++i) {
        if (word == kSignatureWords[i]) return SignatureHit{at, static_cast<Signature>(i)};
      }
    }
  }
  return std::nullopt;
}

}  // namespace gpuatlas::binary
