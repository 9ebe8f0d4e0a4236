#include "gpuatlas/binary/unpacked.hpp"

#include <zlib.h>

namespace gpuatlas::binary {

Unpacked::Unpacked(Codec codec, const Region& packed, std::uint64_t size, std::optional<std::uint32_t> crc)
    : Window(size, packed.budget(), packed.forward_only() ? Access::forward : Access::restart),
      codec_(codec),
      packed_(packed),
      stated_crc_(crc) {
  budget().foresee(size);
  decoder_ = make_decoder(codec_, packed_);
}

void Unpacked::rewind() {
  // The old decoder goes first, so that the new one can take over its context.
  decoder_.reset();
  decoder_ = make_decoder(codec_, packed_);
  released_ = 0;
  crc_ = 0;
}

std::size_t Unpacked::produce(std::span<char> out) {
  if (decoder_->unpack(out) != out.size()) packed_.damaged("packed data ends before its stated size");
  if (stated_crc_) crc_ = crc32(crc_, reinterpret_cast<const Bytef*>(out.data()), out.size());
  packed_.release_behind(released_, decoder_->consumed());
  if (produced() + out.size() == size()) check_end();
  return out.size();
}

void Unpacked::check_end() {
  char extra = 0;
  if (decoder_->unpack({&extra, 1}) != 0) packed_.damaged("packed data goes on past its stated size");
  if (stated_crc_ && crc_ != *stated_crc_) packed_.damaged("packed data fails its checksum");
  packed_length_ = decoder_->consumed();
}

std::uint64_t Unpacked::finish() {
  if (!packed_length_ && size() == 0) check_end();
  if (!packed_length_) at_least(size() - 1, 1);
  return *packed_length_;
}

std::string unpack_start(const Image& image, const Region& payload, std::uint64_t most) {
  if (image.compression == Compression::none) return std::string(payload.head(most).view());
  if (image.compression == Compression::lz4) return unpack_lz4(payload, image.unpacked_bytes, most);
  std::string bytes(std::min(most, image.unpacked_bytes), '\0');
  payload.budget().spend(bytes.size());
  if (make_decoder(Codec::zstd, payload)->unpack(bytes) != bytes.size())
    payload.damaged("packed data ends before its stated size");
  return bytes;
}

}  // namespace gpuatlas::binary
