#include "gpuatlas/binary/elf.hpp"

#include <elf.h>

#include <algorithm>

namespace gpuatlas::binary {
namespace {

/// Reads fields in order. Addresses, offsets and sizes take 4 or 8 bytes, by the file's class.
class ElfFields {
 public:
  ElfFields(Bytes bytes, bool wide) : bytes_(bytes), wide_(wide) {}
  std::uint16_t half() { return bytes_.u16(take(2)); }
  std::uint32_t word() { return bytes_.u32(take(4)); }
  std::uint64_t address() { return wide_ ? bytes_.u64(take(8)) : word(); }

 private:
  std::uint64_t take(std::uint64_t size) { return (at_ += size) - size; }
  Bytes bytes_;
  bool wide_;
  std::uint64_t at_ = 0;
};

ElfSection parse_section(Bytes record, const ElfHeader& header) {
  ElfFields fields(record, header.wide);
  ElfSection section{.name_at = fields.word(), .type = fields.word(), .flags = fields.address()};
  fields.address();
  section.offset = fields.address();
  section.size = fields.address();
  section.link = fields.word();
  return section;
}

bool takes_no_room(const ElfSection& section, const ElfHeader& header) {
  // In relocatable and newer cubins, zeroed global, local, shared and reserved memory have their own types.
  const std::uint32_t own = section.type - SHT_LOPROC;
  const bool device_memory = header.machine == EM_CUDA && (own == 7 || own == 9 || own == 10 || own == 0x15);
  return section.type == SHT_NULL || section.type == SHT_NOBITS || device_memory;
}

struct ElfSegment {
  std::uint32_t type = 0;
  std::uint64_t offset = 0;
  std::uint64_t address = 0;
  std::uint64_t size = 0;  ///< In the file.
};

std::vector<ElfSegment> read_segments(const Region& file, const ElfHeader& header) {
  const std::size_t record = header.wide ? sizeof(Elf64_Phdr) : sizeof(Elf32_Phdr);
  const Bytes table = file.read(header.segments_at, header.segments_bytes, "the ELF segment table");
  std::vector<ElfSegment> segments;
  for (std::size_t at = 0; at + record <= table.size(); at += record) {
    ElfFields fields(table.from(at + (header.wide ? 8 : 4)), header.wide);
    ElfSegment segment{.type = table.u32(at), .offset = fields.address(), .address = fields.address()};
    fields.address();
    segment.size = fields.address();
    segments.push_back(segment);
  }
  return segments;
}

}  // namespace

bool is_elf(std::string_view head) {
  return head.starts_with(kElfMagic) && (head.size() <= EI_DATA || head[EI_DATA] != ELFDATA2MSB);
}

ElfHeader read_elf_header(const Region& file) {
  const Bytes start = file.read(0, EI_NIDENT, "the ELF header");
  const std::uint8_t width = start.u8(EI_CLASS);
  if (!start.view().starts_with(kElfMagic) || start.u8(EI_DATA) != ELFDATA2LSB ||
      (width != ELFCLASS32 && width != ELFCLASS64)) {
    file.damaged("the ELF header is not valid");
  }
  ElfHeader header{width == ELFCLASS64, start.u8(EI_OSABI), start.u8(EI_ABIVERSION)};
  const std::size_t size = header.wide ? sizeof(Elf64_Ehdr) : sizeof(Elf32_Ehdr);
  ElfFields fields(file.read(0, size, "the ELF header").from(EI_NIDENT), header.wide);
  header.type = fields.half();
  header.machine = fields.half();
  header.version = fields.word();
  fields.address();
  header.segments_at = fields.address();
  header.sections_at = fields.address();
  header.flags = fields.word();
  fields.half();
  header.segments_bytes = fields.half();
  header.segments_bytes *= fields.half();
  const std::size_t record = fields.half();
  header.section_count = fields.half();
  header.names_section = fields.half();
  if (header.sections_at != 0 && record != (header.wide ? sizeof(Elf64_Shdr) : sizeof(Elf32_Shdr))) {
    file.damaged("the ELF header states a wrong size for section records");
  }
  return header;
}

ElfDynamic read_elf_dynamic(const Region& file, const ElfHeader& header) {
  constexpr std::uint64_t kLongestPathList = 64 << 10;
  const std::vector<ElfSegment> segments = read_segments(file, header);
  const auto found = std::ranges::find(segments, std::uint32_t{PT_DYNAMIC}, &ElfSegment::type);
  if (found == segments.end()) return {};

  const Bytes table = file.read(found->offset, found->size, "the dynamic segment");
  const std::size_t record = header.wide ? sizeof(Elf64_Dyn) : sizeof(Elf32_Dyn);
  std::vector<std::pair<std::uint64_t, std::uint64_t>> names;
  std::uint64_t strings_address = 0;
  for (std::size_t at = 0; at + record <= table.size(); at += record) {
    ElfFields fields(table.from(at), header.wide);
    const std::uint64_t tag = fields.address();
    if (tag == DT_NULL) break;
    if (tag == DT_STRTAB) strings_address = fields.address();
    if (tag == DT_NEEDED || tag == DT_RPATH || tag == DT_RUNPATH) names.emplace_back(tag, fields.address());
  }
  const auto holder = std::ranges::find_if(segments, [&](const ElfSegment& segment) {
    return segment.type == PT_LOAD && strings_address - segment.address < segment.size;
  });
  // A file of debugging data keeps the segments and none of their bytes.
  if (names.empty() || holder == segments.end()) return {};

  const Region strings = file.from(holder->offset + strings_address - holder->address);
  ElfDynamic dynamic;
  for (const auto& [tag, offset] : names) {
    std::string name(strings.from(offset).head(kLongestPathList).text(0));
    if (tag == DT_NEEDED)
      dynamic.needed.push_back(std::move(name));
    else if (tag == DT_RPATH)
      dynamic.rpath = std::move(name);
    else
      dynamic.runpath = std::move(name);
  }
  return dynamic;
}

std::uint64_t end_of_segments(const Region& file, const ElfHeader& header) {
  std::uint64_t end = 0;
  for (const ElfSegment& segment : read_segments(file, header))
    end = std::max(end, segment.offset + segment.size);
  return end;
}

Elf::Elf(const Region& file, const ElfHeader& header, const Excerpts& passed) : file_(file), header_(header) {
  extend(0, header.wide ? sizeof(Elf64_Ehdr) : sizeof(Elf32_Ehdr), "the ELF header");
  extend(header.segments_at, header.segments_bytes, "the ELF segment table");
  if (header.sections_at != 0) {
    read_sections(passed);
  } else {
    check_segments();
  }
}

void Elf::extend(std::uint64_t offset, std::uint64_t size, std::string_view what) {
  if (size != 0) length_ = std::max(length_, offset + file_.sub(offset, size, what).size());
}

void Elf::read_sections(const Excerpts& passed) {
  constexpr std::string_view kWhat = "the ELF section table";
  const std::size_t record = header_.wide ? sizeof(Elf64_Shdr) : sizeof(Elf32_Shdr);
  // Numbers too large for the header are kept in the first record.
  const ElfSection first = parse_section(file_.read(header_.sections_at, record, kWhat), header_);
  const std::uint64_t count = header_.section_count != 0 ? header_.section_count : first.size;
  const std::uint64_t names = header_.names_section != SHN_XINDEX ? header_.names_section : first.link;
  if (count > file_.size() / record) file_.damaged("the ELF section table is cut off", header_.sections_at);
  if (names >= count) file_.damaged("the ELF header names a section that does not exist");

  extend(header_.sections_at, count * record, kWhat);
  const Bytes table = file_.read(header_.sections_at, count * record, kWhat);
  for (std::uint64_t i = 0; i < count; ++i) {
    ElfSection& section = sections_.emplace_back(parse_section(table.from(i * record), header_));
    if (takes_no_room(section, header_)) section.offset = section.size = 0;
    extend(section.offset, section.size, "an ELF section");
  }
  if (names != SHN_UNDEF && sections_[names].type == SHT_NULL)
    file_.damaged("the ELF section table is blank, as after a download that stopped", header_.sections_at);
  const ElfSection& section = sections_[names];
  for (const auto& [offset, bytes] : passed) {
    if (section.offset < offset || !fits(section.offset - offset, section.size, bytes.size())) continue;
    names_ = bytes.substr(section.offset - offset, section.size);
    return;
  }
  names_ = contents(section).view();
}

void Elf::check_segments() {
  for (const ElfSegment& segment : read_segments(file_, header_))
    extend(segment.offset, segment.size, "an ELF segment");
}

std::string_view Elf::name(const ElfSection& section, std::size_t most) const {
  return section.name_at < names_.size() ? Bytes(names_).text(section.name_at, most) : std::string_view();
}

const ElfSection* Elf::find(std::string_view wanted) const {
  const auto found = std::ranges::find_if(
      sections_, [&](const ElfSection& section) { return name(section, wanted.size() + 1) == wanted; });
  return found != sections_.end() ? &*found : nullptr;
}

Bytes Elf::contents(const ElfSection& section) const {
  return section.size == 0 ? Bytes() : file_.read(section.offset, section.size, "an ELF section");
}

std::vector<ElfSymbol> Elf::symbols() const {
  auto table = std::ranges::find(sections_, std::uint32_t{SHT_SYMTAB}, &ElfSection::type);
  if (table == sections_.end())
    table = std::ranges::find(sections_, std::uint32_t{SHT_DYNSYM}, &ElfSection::type);
  if (table == sections_.end()) return {};
  if (table->link >= sections_.size()) file_.damaged("a symbol table has no names", table->offset);

  const std::string names(contents(sections_[table->link]).view());
  const Bytes records = contents(*table);
  const std::size_t record = header_.wide ? sizeof(Elf64_Sym) : sizeof(Elf32_Sym);
  const std::size_t info = header_.wide ? offsetof(Elf64_Sym, st_info) : offsetof(Elf32_Sym, st_info);
  std::vector<ElfSymbol> symbols;
  std::uint64_t name_bytes = 0;
  for (std::size_t at = 0; at + record <= records.size(); at += record) {
    const std::uint8_t type = ELF64_ST_TYPE(records.u8(at + info));
    const std::uint16_t section = records.u16(at + info + 2);
    if (type == STT_NOTYPE || type == STT_SECTION) continue;
    symbols.push_back(
        {std::string(Bytes(names).text(records.u32(at))), type, records.u8(at + info + 1), section});
    name_bytes += symbols.back().name.size();
    if (name_bytes > 8 * names.size()) file_.damaged("the names of symbols overlap", table->offset);
  }
  return symbols;
}

}  // namespace gpuatlas::binary
