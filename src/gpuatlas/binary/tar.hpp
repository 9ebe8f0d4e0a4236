#pragma once

#include <functional>
#include <string>

#include "gpuatlas/binary/source.hpp"

// What libarchive reads for us, in one pass and in memory: tar and cpio files, and whole-file compression.
namespace gpuatlas::binary {

/// `contents` is null for a link, a device or an empty file. Folders are left out.
using TarVisitor = std::function<void(const std::string& name, const Region* contents)>;

/// Calls `visit` with each member of a tar or cpio file, in order.
void for_each_tar_member(const Region& tar, const TarVisitor& visit);

/// Calls `visit` with what a gzip, bzip2, xz, lzip, zstd, LZ4 or compress file holds, or an RPM package.
void with_decompressed(const Region& file, const std::function<void(const Region&)>& visit);

}  // namespace gpuatlas::binary
