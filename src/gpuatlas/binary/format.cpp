#include "gpuatlas/binary/format.hpp"

#include <elf.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "gpuatlas/binary/bundle.hpp"
#include "gpuatlas/binary/decoder.hpp"
#include "gpuatlas/binary/device_elf.hpp"
#include "gpuatlas/binary/fatbin.hpp"
#include "gpuatlas/binary/kpack.hpp"
#include "gpuatlas/binary/ptx_text.hpp"
#include "gpuatlas/binary/zip.hpp"

namespace gpuatlas::binary {
namespace {

using namespace std::string_view_literals;

/// As far as a tar header goes.
constexpr std::size_t kFormatHead = 512;

bool starts_with_any(std::string_view head, std::initializer_list<std::string_view> magics) {
  return std::ranges::any_of(magics, [&](std::string_view magic) { return head.starts_with(magic); });
}

bool is_binary(std::string_view head) {
  return std::ranges::any_of(head, [](unsigned char c) { return c < '\t'; });
}

bool is_pe(const Region& file) {
  constexpr std::uint32_t kLongestDosStub = 1 << 16;
  const Bytes start = file.head(64);
  if (start.size() < 64 || !start.view().starts_with("MZ")) return false;
  const std::uint32_t at = start.u32(0x3c);
  if (at >= kLongestDosStub) return false;
  const std::string_view signature = file.chunk(at, 4).substr(0, 4);
  return signature.size() < 4 || signature == "PE\0\0"sv;
}

bool is_tar_or_cpio(std::string_view head) {
  constexpr std::size_t kTarMagicAt = 257;
  return (head.size() > kTarMagicAt && head.substr(kTarMagicAt).starts_with("ustar")) ||
         starts_with_any(head, {"070701", "070702", "070707"});
}

/// With no member, a tar file is the two blocks of zeros that end it, or one record of twenty.
bool is_empty_tar(const Region& file, std::string_view head) {
  return (file.size() == 1024 || file.size() == 10240) &&
         head.find_first_not_of('\0') == std::string_view::npos;
}

/// A frame that holds a cubin is one image, as it is inside a library.
bool is_packed_device_elf(const Region& frame) try {
  std::array<char, 20> head{};
  return is_device_elf({head.data(), make_decoder(Codec::zstd, frame)->unpack(head)});
} catch (const TooLarge&) {
  throw;
} catch (const BadInput&) {
  return false;
}

bool is_compressed(std::string_view head) {
  const bool bzip2 = head.size() > 10 && head.starts_with("BZh") && head[3] >= '1' && head[3] <= '9' &&
                     starts_with_any(head.substr(4), {"1AY&SY", "\x17rE8P\x90"});
  // A zstd file may begin with a frame that is to be skipped, as pzstd writes it.
  return bzip2 ||
         starts_with_any(head, {"\x1f\x8b\x08", "\x1f\x9d", "\3757zXZ", "\x5d\0\0\x80\0"sv, "LZIP\1",
                                kZstdMagic, "\x50\x2a\x4d\x18", "\x04\x22\x4d\x18", "\x02\x21\x4c\x18"});
}

void refuse_unread_archives(std::string_view head) {
  constexpr std::pair<std::string_view, std::string_view> kMagics[] = {
      {"7z\xbc\xaf\x27\x1c", "7z"}, {"Rar!\x1a\x07", "RAR"}, {"hsqs", "SquashFS"}, {"MSCF\0"sv, "cabinet"}};
  for (const auto& [magic, name] : kMagics) {
    if (head.starts_with(magic))
      throw CannotTell(fmt::format("{} files are not read", name), "unpack it and name the folder");
  }
}

}  // namespace

Format detect_format(const Region& file) {
  const std::string head(file.head(kFormatHead).view());
  if (is_device_elf(head)) return Bytes(head).u16(18) == EM_CUDA ? Format::cubin : Format::code_object;
  if (is_elf(head)) return Format::elf;
  if (head.starts_with(kFatbinMagic)) return Format::fatbin;
  if (head.starts_with(kBundleMagic)) return Format::bundle;
  if (starts_with_any(head, {"!<arch>\n", "!<thin>\n"})) return Format::archive;
  if (starts_with_any(head, {"PK\3\4", "PK\5\6"})) return Format::zip;
  if (is_empty_tar(file, head)) return Format::tar;
  if (head.starts_with(kZstdMagic) && is_packed_device_elf(file)) return Format::data;
  if (is_compressed(head)) return Format::compressed;
  // Text may begin with the letters of the next magic numbers.
  if (is_binary(head)) {
    if (is_tar_or_cpio(head)) return Format::tar;
    if (head.starts_with(kPackedBundleMagic)) return Format::bundle;
    if (head.starts_with(kKpackMagic)) return Format::kpack;
    if (head.starts_with("\177TileIR")) return Format::tile_ir;
    if (head.starts_with("\x03\x02\x23\x07")) return Format::spirv;
    if (head.starts_with("\xed\xab\xee\xdb")) return Format::rpm;
    if (is_pe(file)) return Format::pe;
    refuse_unread_archives(head);
  }
  // Comments of any length may come before the header of PTX.
  file.keep_history();
  if (identify_ptx(file)) return Format::ptx;
  return file.holds(0) && is_zip_with_prefix(file) ? Format::zip : Format::data;
}

bool is_plainly_irrelevant(const Region& file) {
  const std::string_view head = file.head(kFormatHead).view();
  const bool mach_o = starts_with_any(head, {"\xcf\xfa\xed\xfe", "\xce\xfa\xed\xfe", "\xca\xfe\xba\xbe"});
  // Git LFS leaves a few lines of text in place of a file that it has not fetched.
  const bool text = !is_binary(head) && !head.starts_with("version https://git-lfs.");
  // A little-endian ELF file has a format of its own, so this one is big-endian.
  return text || mach_o || head.starts_with(kElfMagic);
}

}  // namespace gpuatlas::binary
