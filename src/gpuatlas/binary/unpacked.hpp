#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "gpuatlas/binary/decoder.hpp"
#include "gpuatlas/binary/image.hpp"
#include "gpuatlas/binary/window.hpp"

namespace gpuatlas::binary {

/// A packed stream of a stated size. A read behind the window starts unpacking again.
class Unpacked final : public Window {
 public:
  /// `size` is the unpacked size that the file states; `crc` its CRC-32, if it states one.
  Unpacked(Codec codec, const Region& packed, std::uint64_t size, std::optional<std::uint32_t> crc = {});

  /// Unpacks the rest, throws unless size and checksum are as stated, and returns the packed length.
  std::uint64_t finish();

 private:
  std::size_t produce(std::span<char> out) override;
  void rewind() override;
  void check_end();

  Codec codec_;
  Region packed_;
  std::optional<std::uint32_t> stated_crc_;
  std::optional<std::uint64_t> packed_length_;  ///< Once the end has been checked.

  std::unique_ptr<Decoder> decoder_;
  std::uint32_t crc_ = 0;
  std::uint64_t released_ = 0;
};

/// The first `most` bytes of an image that `payload` holds plain, or packed with LZ4 or zstd.
std::string unpack_start(const Image& image, const Region& payload, std::uint64_t most);

}  // namespace gpuatlas::binary
