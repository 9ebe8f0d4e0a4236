#include "gpuatlas/binary/tar.hpp"

#include <archive.h>
#include <archive_entry.h>

#include <cerrno>
#include <new>

#include "gpuatlas/base/text.hpp"
#include "gpuatlas/binary/window.hpp"

namespace gpuatlas::binary {
namespace {

/// A libarchive reader that takes its input from a region.
class LibarchiveReader {
 public:
  using Support = int (*)(archive*);

  /// Each of `supports` turns on one format or filter.
  LibarchiveReader(const Region& input, std::initializer_list<Support> supports) : input_(input) {
    if (!reader_) throw std::bad_alloc();
    for (const Support support : supports) {
      // A libarchive that was built without a codec warns here that it would start a program for it.
      if (support(reader_.get()) != ARCHIVE_OK) throw CannotTell("this build's libarchive lacks a codec");
    }
    require(archive_read_open(reader_.get(), this, nullptr, supply, nullptr));
  }

  /// Null at the end.
  archive_entry* next() {
    archive_entry* entry = nullptr;
    const int status = archive_read_next_header(reader_.get(), &entry);
    require(status);
    return status == ARCHIVE_EOF ? nullptr : entry;
  }

  bool found_compression() const { return archive_filter_count(reader_.get()) > 1; }

  /// Calls `visit` with the data of the current entry, then reads whatever that left.
  void with_data(std::optional<std::uint64_t> size, const std::function<void(const Region&)>& visit) {
    ForwardStream data([this](std::span<char> out) { return read_data(out); }, size, input_.budget());
    visit(Region(data));
    data.finish();
  }

 private:
  std::size_t read_data(std::span<char> out) {
    std::size_t filled = 0;
    while (filled < out.size()) {
      const la_ssize_t count = archive_read_data(reader_.get(), out.data() + filled, out.size() - filled);
      if (count < 0) fail();
      if (count == 0) break;
      filled += static_cast<std::size_t>(count);
    }
    return filled;
  }

  /// An exception cannot pass through C code, so it is kept for `fail` to throw.
  static la_ssize_t supply(archive* /*reader*/, void* self, const void** buffer) {
    constexpr std::size_t kLongestBlock = 1 << 20;
    auto& reader = *static_cast<LibarchiveReader*>(self);
    try {
      reader.input_.release_behind(reader.released_, reader.supplied_);
      const std::string_view block = reader.input_.chunk(reader.supplied_).substr(0, kLongestBlock);
      reader.supplied_ += block.size();
      *buffer = block.data();
      return static_cast<la_ssize_t>(block.size());
    } catch (...) {
      reader.input_failure_ = std::current_exception();
      return ARCHIVE_FATAL;
    }
  }

  /// A warning is about a name or an owner that does not convert to the locale, and costs no data.
  void require(int status) const {
    if (input_failure_ || (status < 0 && status != ARCHIVE_WARN)) fail();
  }

  [[noreturn]] void fail() const {
    if (input_failure_) std::rethrow_exception(input_failure_);
    const char* const cause = archive_error_string(reader_.get());
    input_.damaged(cause != nullptr ? text::printable(cause) : "the data is cut off or corrupt", supplied_);
  }

  Region input_;
  std::uint64_t supplied_ = 0;
  std::uint64_t released_ = 0;
  std::exception_ptr input_failure_;
  std::unique_ptr<archive, decltype(&archive_read_free)> reader_{archive_read_new(), archive_read_free};
};

}  // namespace

void for_each_tar_member(const Region& tar, const TarVisitor& visit) {
  LibarchiveReader reader(tar, {archive_read_support_format_tar, archive_read_support_format_cpio});
  while (archive_entry* const entry = reader.next()) {
    tar.budget().spend(kMemberCost);
    const char* const stated = archive_entry_pathname(entry);
    std::string name = stated != nullptr ? stated : "(unnamed)";
    while (name.starts_with("./") || name.starts_with('/')) name.erase(0, name.find('/') + 1);
    if (archive_entry_filetype(entry) == AE_IFDIR) continue;
    if (archive_entry_size(entry) <= 0) {
      visit(name, nullptr);
    } else {
      reader.with_data(archive_entry_size(entry), [&](const Region& contents) { visit(name, &contents); });
    }
  }
}

void with_decompressed(const Region& file, const std::function<void(const Region&)>& visit) {
  LibarchiveReader reader(
      file,
      {archive_read_support_format_raw, archive_read_support_format_empty, archive_read_support_filter_gzip,
       archive_read_support_filter_bzip2, archive_read_support_filter_xz, archive_read_support_filter_lzma,
       archive_read_support_filter_lzip, archive_read_support_filter_zstd, archive_read_support_filter_lz4,
       archive_read_support_filter_compress, archive_read_support_filter_rpm});
  if (!reader.found_compression()) file.damaged("its header is not that of a compressed file");
  if (reader.next() != nullptr) reader.with_data(std::nullopt, visit);
}

}  // namespace gpuatlas::binary
