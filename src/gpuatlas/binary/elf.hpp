#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gpuatlas/binary/source.hpp"

namespace gpuatlas::binary {

inline constexpr std::string_view kElfMagic = "\177ELF";

/// Of a little-endian file, 32-bit or 64-bit.
struct ElfHeader {
  bool wide = true;
  std::uint8_t os_abi = 0;
  std::uint8_t abi_version = 0;
  std::uint16_t type = 0;
  std::uint16_t machine = 0;
  std::uint32_t version = 0;
  std::uint32_t flags = 0;
  std::uint64_t segments_at = 0;
  std::uint64_t segments_bytes = 0;
  std::uint64_t sections_at = 0;
  std::uint16_t section_count = 0;
  std::uint16_t names_section = 0;

  bool relocatable() const { return type == 1; }
};

/// Whether these first bytes are those of a little-endian ELF file.
bool is_elf(std::string_view head);

ElfHeader read_elf_header(const Region& file);

struct ElfSection {
  std::uint32_t name_at = 0;
  std::uint32_t type = 0;
  std::uint64_t flags = 0;
  std::uint64_t offset = 0;
  std::uint64_t size = 0;  ///< In the file: 0 for one that takes no room there.
  std::uint32_t link = 0;
};

struct ElfSymbol {
  std::string name;
  std::uint8_t type = 0;
  std::uint8_t other = 0;
  std::uint16_t section = 0;

  bool defined() const { return section != 0; }
};

/// What a program or library asks of the dynamic loader.
struct ElfDynamic {
  std::vector<std::string> needed;
  std::optional<std::string> rpath;
  std::optional<std::string> runpath;
};

/// From the segments, as the loader reads it. Empty for a file that is linked statically.
ElfDynamic read_elf_dynamic(const Region& file, const ElfHeader& header);

/// Where the last segment ends in the file. What follows is not loaded: symbols, debugging data and names.
std::uint64_t end_of_segments(const Region& file, const ElfHeader& header);

using Excerpts = std::map<std::uint64_t, std::string>;

/// The sections of an ELF file. Throws `BadInput` unless all of them lie within it.
class Elf {
 public:
  /// `passed` has copies of parts of a stream, by their offsets, among which the names of the sections may
  /// be.
  Elf(const Region& file, const ElfHeader& header, const Excerpts& passed = {});

  const ElfHeader& header() const { return header_; }
  const std::vector<ElfSection>& sections() const { return sections_; }
  /// Cut after `most` bytes.
  std::string_view name(const ElfSection& section, std::size_t most = 256) const;
  /// The first of that name, or null.
  const ElfSection* find(std::string_view name) const;
  Bytes contents(const ElfSection& section) const;

  /// The functions and objects of the symbol table, or else of the dynamic one.
  std::vector<ElfSymbol> symbols() const;

  /// Where its last table or section ends.
  std::uint64_t length() const { return length_; }

 private:
  void read_sections(const Excerpts& passed);
  void check_segments();
  void extend(std::uint64_t offset, std::uint64_t size, std::string_view what);

  Region file_;
  ElfHeader header_;
  std::vector<ElfSection> sections_;
  std::string names_;
  std::uint64_t length_ = 0;
};

}  // namespace gpuatlas::binary
