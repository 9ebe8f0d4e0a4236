#include "gpuatlas/binary/zip.hpp"

#include <fmt/format.h>

#include <algorithm>

// PKWARE's APPNOTE, sections 4.3 and 4.5.3.
namespace gpuatlas::binary {
namespace {

constexpr std::uint64_t kLocalHeader = 30;
constexpr std::string_view kZipDirectory = "the zip directory";

constexpr std::uint64_t kEndRecord = 22;
constexpr std::string_view kLocalMagic = "PK\3\4";
constexpr std::string_view kDirectoryMagic = "PK\1\2";

/// The offset of the record that ends the directory.
std::optional<std::uint64_t> find_end_record(const Region& zip) {
  constexpr std::string_view kEndMagic = "PK\5\6";
  const std::uint64_t start = zip.size() - std::min(zip.size(), kEndRecord + 0xffff);
  zip.from(start).hold();
  // The record is followed by its comment, which may hold the same four bytes.
  std::optional<std::uint64_t> last;
  for (auto at = zip.find(kEndMagic, start); at; at = zip.find(kEndMagic, *at + 1)) {
    if (!fits(*at, kEndRecord, zip.size())) break;
    const std::uint16_t comment = zip.read(*at, kEndRecord, kZipDirectory).u16(20);
    if (fits(*at + kEndRecord, comment, zip.size())) last = at;
  }
  return last;
}

struct ZipDirectory {
  Region records;
  std::uint64_t prefix = 0;  ///< Bytes before the archive that its offsets leave out.
};

ZipDirectory zip_directory(const Region& zip) {
  constexpr std::uint64_t kLocator = 20;
  constexpr std::uint64_t kZip64Record = 56;
  const std::optional<std::uint64_t> found = find_end_record(zip);
  if (!found) zip.damaged("the zip file is cut off before its directory", zip.size());
  std::uint64_t end = *found;
  const Bytes record = zip.read(end, kEndRecord, kZipDirectory);
  std::uint64_t length = record.u32(12);
  std::uint64_t offset = record.u32(16);
  if (end >= kLocator + kZip64Record && zip.read(end - kLocator, 4, kZipDirectory).view() == "PK\6\7") {
    end -= kLocator + kZip64Record;
    const Bytes wide = zip.read(end, kZip64Record, kZipDirectory);
    if (!wide.view().starts_with("PK\6\6")) zip.damaged("the Zip64 record is missing", end);
    length = wide.u64(40);
    offset = wide.u64(48);
  }
  if (!fits(offset, length, end)) zip.damaged("the zip directory is cut off", end);
  return {zip.sub(end - length, length, kZipDirectory), end - length - offset};
}

Codec codec_of(const ZipMember& member) {
  if ((member.flags & 1) != 0) throw CannotTell("it is encrypted", "unpack it and name the folder");
  switch (member.method) {
    case 0: return Codec::stored;
    case 8: return Codec::deflate;
    case 93: return Codec::zstd;
    default:
      throw CannotTell(
          fmt::format("it is packed with zip method {}; only deflate and zstd are read", member.method),
          "unpack it and name the folder");
  }
}

void apply_zip64_fields(Bytes extra, ZipMember& member) {
  for (std::uint64_t at = 0; at + 4 <= extra.size(); at += 4 + extra.u16(at + 2)) {
    if (extra.u16(at) != 1) continue;
    Bytes values = extra.slice(at + 4, extra.u16(at + 2));
    for (std::uint64_t* field : {&member.size, &member.packed_size, &member.offset}) {
      if (*field != 0xffffffff) continue;
      *field = values.u64(0);
      values = values.from(8);
    }
    return;
  }
}

/// Reads a member whose sizes follow its data, and returns the length of both.
std::uint64_t read_member_of_unstated_size(const ZipMember& member, const Region& data,
                                           const std::function<void(const Region&)>& visit) {
  if (codec_of(member) == Codec::stored) {
    throw CannotTell("a member does not state its size, so the zip file cannot be read as a stream",
                     "save it and name the file");
  }
  const std::unique_ptr<Decoder> decoder = make_decoder(codec_of(member), data);
  ForwardStream contents([&](std::span<char> out) { return decoder->unpack(out); }, std::nullopt,
                         data.budget());
  visit(Region(contents));
  contents.finish();
  // The descriptor has an optional signature, a checksum, and two sizes of 4 or of 8 bytes.
  std::uint64_t at = decoder->consumed();
  if (data.read(at, 4, "a zip member").view() == "PK\7\x08") at += 4;
  const Bytes sizes = data.read(at + 4, 16, "a zip member");
  const bool wide = sizes.u64(0) == decoder->consumed() && sizes.u64(8) == contents.size();
  return at + 4 + (wide ? 16 : 8);
}

}  // namespace

std::vector<ZipMember> list_zip(const Region& zip) {
  constexpr std::uint64_t kRecord = 46;
  const auto [records, prefix] = zip_directory(zip);
  std::vector<ZipMember> members;
  for (Bytes rest = records.head(records.size()); rest.size() != 0;) {
    if (!rest.view().starts_with(kDirectoryMagic))
      throw_damaged("the zip directory has a bad record", rest.origin());
    const Bytes name = rest.slice(kRecord, rest.u16(28));
    const Bytes extra = rest.slice(kRecord + name.size(), rest.u16(30));
    ZipMember member{std::string(name.view()),
                     rest.u16(8),
                     rest.u16(10),
                     rest.u32(16),
                     rest.u32(20),
                     rest.u32(24),
                     rest.u32(42)};
    apply_zip64_fields(extra, member);
    rest = rest.from(kRecord + name.size() + extra.size() + rest.u16(32));
    member.offset += prefix;
    zip.budget().spend(kMemberCost);
    members.push_back(std::move(member));
  }
  std::ranges::sort(members, {}, &ZipMember::offset);
  std::uint64_t end = 0;
  std::uint64_t total = 0;
  for (const ZipMember& member : members) {
    if (member.offset < end) zip.damaged("members of the zip file overlap, as in a zip bomb", member.offset);
    end = member.offset + kLocalHeader + zip.sub(member.offset, member.packed_size, "a zip member").size();
    zip.budget().foresee(member.size);
    zip.budget().foresee(total += member.size);
  }
  std::erase_if(members,
                [](const ZipMember& member) { return member.name.ends_with('/') && member.size == 0; });
  return members;
}

std::unique_ptr<Unpacked> open_zip_member(const Region& zip, const ZipMember& member) {
  const Codec codec = codec_of(member);
  const Bytes header = zip.read(member.offset, kLocalHeader, "a zip member");
  if (!header.view().starts_with(kLocalMagic)) zip.damaged("a zip member has no valid header", member.offset);
  const std::uint64_t data = member.offset + kLocalHeader + header.u16(26) + header.u16(28);
  return std::make_unique<Unpacked>(codec, zip.sub(data, member.packed_size, "a zip member"), member.size,
                                    member.crc);
}

void for_each_streamed_zip_member(const Region& zip,
                                  const std::function<void(const std::string&, const Region&)>& visit) {
  constexpr std::uint16_t kSizesFollow = 0x8;
  std::uint64_t at = zip.head(4).view().starts_with("PK") ? 0 : zip.find(kLocalMagic).value_or(0);
  while (zip.read(at, 4, "the zip file").view() == kLocalMagic) {
    zip.budget().spend(kMemberCost);
    const Bytes fixed = zip.read(at, kLocalHeader, "a zip member");
    const Bytes header = zip.read(at, kLocalHeader + fixed.u16(26) + fixed.u16(28), "a zip member");
    ZipMember member{.name = std::string(header.slice(kLocalHeader, header.u16(26)).view()),
                     .flags = header.u16(6),
                     .method = header.u16(8),
                     .crc = header.u32(14),
                     .packed_size = header.u32(18),
                     .size = header.u32(22),
                     .offset = at};
    apply_zip64_fields(header.from(kLocalHeader + member.name.size()), member);
    at += header.size();
    const auto visit_contents = [&](const Region& contents) {
      if (!member.name.ends_with('/')) visit(member.name, contents);
    };
    if ((member.flags & kSizesFollow) != 0) {
      at += read_member_of_unstated_size(member, zip.from(at), visit_contents);
    } else {
      const std::unique_ptr<Unpacked> contents = open_zip_member(zip, member);
      visit_contents(Region(*contents));
      contents->finish();
      at += member.packed_size;
    }
  }
  const std::string_view next = zip.read(at, 4, "the zip file").view();
  if (next != kDirectoryMagic && next != "PK\5\6") zip.damaged("a zip member has no valid header", at);
}

bool is_zip_with_prefix(const Region& file) {
  if (!file.in_memory()) {
    const std::string_view start = file.head(4096).view();
    return start.starts_with("#!") && start.find(kLocalMagic) != std::string_view::npos;
  }
  const std::optional<std::uint64_t> end = find_end_record(file);
  if (!end) return false;
  const std::uint32_t length = file.read(*end, kEndRecord, kZipDirectory).u32(12);
  const bool zip64 = *end >= 20 && file.read(*end - 20, 4, kZipDirectory).view() == "PK\6\7";
  return zip64 ||
         (length != 0 && length <= *end && file.from(*end - length).head(4).view() == kDirectoryMagic);
}

}  // namespace gpuatlas::binary
