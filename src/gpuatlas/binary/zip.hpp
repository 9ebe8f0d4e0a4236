#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "gpuatlas/binary/unpacked.hpp"

namespace gpuatlas::binary {

struct ZipMember {
  std::string name;
  std::uint16_t flags = 0;
  std::uint16_t method = 0;
  std::uint32_t crc = 0;
  std::uint64_t packed_size = 0;
  std::uint64_t size = 0;
  std::uint64_t offset = 0;  ///< Of its local header.
};

/// The files of a zip archive (Zip64 too), in the order of their data. Throws `BadInput` if they overlap, and
/// `TooLarge` if they unpack to more than the budget.
std::vector<ZipMember> list_zip(const Region& zip);

/// Throws `CannotTell` if it is encrypted, or packed in a way that is not read.
std::unique_ptr<Unpacked> open_zip_member(const Region& zip, const ZipMember& member);

/// For a stream that cannot reach the directory first: calls `visit` with each file, by its own header.
void for_each_streamed_zip_member(const Region& zip,
                                  const std::function<void(const std::string& name, const Region&)>& visit);

/// Whether a zip archive follows a prefix of something else, as in a `.pyz` or a self-extracting script.
bool is_zip_with_prefix(const Region& file);

}  // namespace gpuatlas::binary
