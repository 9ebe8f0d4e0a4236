#include "gpuatlas/binary/device_elf.hpp"

#include <elf.h>
#include <fmt/format.h>

#include <algorithm>

namespace gpuatlas::binary {
namespace {

constexpr std::uint8_t kEntryMark = 0x10;  ///< In a cubin's `st_other`.

bool is_cubin_kernel(const ElfSymbol& symbol) {
  return symbol.defined() && symbol.type == STT_FUNC && (symbol.other & kEntryMark) != 0;
}

/// A symbol that the compiler adds to every image, or that the driver supplies.
bool is_built_in(std::string_view name) {
  constexpr std::string_view kPrefixes[] = {".nv.", "__nv_reservedSMEM", "__UDT", "__UFT", "__hip_cuid_"};
  return name == "vprintf" || name == "malloc" || name == "free" || name == "__assertfail" ||
         std::ranges::any_of(kPrefixes, [&](std::string_view prefix) { return name.starts_with(prefix); });
}

Image cubin_of_header(const ElfHeader& header) {
  const bool old = header.abi_version < 8;
  const bool specific = (header.flags & (old ? 0x800 : 0x8)) != 0;
  const int number = static_cast<int>(old ? header.flags & 0xff : header.flags >> 8 & 0xff);
  Image image{.kind = Kind::cubin, .target = nvidia_target(number, specific ? Suffix::a : Suffix::base)};
  image.toolkit = oldest_toolkit_for_abi(header.abi_version, image.target);
  if (old && header.version >= 30 && header.version < 1000) {
    image.toolkit = Version{static_cast<int>(header.version / 10), static_cast<int>(header.version % 10)};
  }
  return image;
}

Image code_object_of_header(const ElfHeader& header) {
  const int processor = static_cast<int>(header.flags & 0xff);
  Image image{.kind = Kind::amdgpu, .target = from_amd_elf_machine(processor).value_or(Target{})};
  const AmdProcessor* row = amd_processor(image.target);
  if (row == nullptr) {
    image.foreign_target = fmt::format("amdgpu-{:#04x}", processor);
    return image;
  }
  // Before code object version 4, each setting is one bit, on or off.
  const auto setting = [&](int bit, int field) {
    constexpr Setting kSettings[] = {Setting::any, Setting::any, Setting::off, Setting::on};
    return kSettings[header.abi_version < 2 ? 2 + (header.flags >> bit & 1) : header.flags >> field & 3];
  };
  if (row->has_xnack) image.target.xnack = setting(8, 8);
  if (row->has_sramecc) image.target.sramecc = setting(9, 10);
  return image;
}

/// The word after `marker`, which a space, a comma or a NUL ends.
std::string_view word_after(std::string_view note, std::string_view marker) {
  const std::size_t at = note.find(marker);
  if (at == std::string_view::npos) return {};
  note.remove_prefix(at + marker.size());
  return note.substr(0, note.find_first_of(std::string_view(" ,\0", 3)));
}

/// Takes release and `-arch` from the text of `.note.nv.tkinfo`. False if it names no such target.
bool apply_tool_note(std::string_view note, Image& image) {
  if (const std::optional<Version> release = parse_version(word_after(note, ", release "))) {
    image.toolkit = release;
  }
  const std::optional<Target> target = parse_any_target(word_after(note, "-arch "));
  if (!target || target->base() != image.target.base()) return false;
  image.target.suffix = std::max(image.target.suffix, target->suffix);
  return true;
}

bool compat_says_specific(Bytes records) {
  constexpr std::uint8_t kSized = 4;
  constexpr std::uint8_t kSpecific = 9;
  for (std::size_t at = 0; at + 4 <= records.size(); at += 4) {
    if (records.u8(at) == kSized) {
      at += records.u16(at + 2);
    } else if (records.u8(at + 1) == kSpecific) {
      return records.u8(at + 2) == 1;
    }
  }
  return false;
}

bool has_notes(const ElfHeader& header) { return header.machine == EM_CUDA && header.abi_version >= 8; }

Image image_of_sections(const Elf& elf) {
  Image image = image_of_header(elf.header());
  if (!has_notes(elf.header())) return image;
  if (const ElfSection* note = elf.find(".note.nv.tkinfo"))
    apply_tool_note(elf.contents(*note).view(), image);
  const ElfSection* compat = elf.find(".nv.compat");
  if (compat != nullptr && compat_says_specific(elf.contents(*compat))) image.target.suffix = Suffix::a;
  return image;
}

}  // namespace

bool is_device_elf(std::string_view head) {
  if (!is_elf(head) || head.size() < 20) return false;
  const std::uint16_t machine = Bytes(head).u16(18);
  return machine == EM_CUDA || machine == EM_AMDGPU;
}

std::optional<Version> oldest_toolkit_for_abi(int abi, Target target) {
  if (abi < 8) return std::nullopt;
  return target.number < 100 ? Version{13, 0} : Version{12, 8};
}

Image image_of_header(const ElfHeader& header) {
  Image image = header.machine == EM_CUDA ? cubin_of_header(header) : code_object_of_header(header);
  image.relocatable = header.relocatable();
  return image;
}

Image identify_device_elf(const Region& file) {
  const ElfHeader header = read_elf_header(file);
  Image image = image_of_header(header);
  if (!has_notes(header)) return image;
  // The section table is at the far end, but the tool note comes before the code.
  if (const std::optional<std::uint64_t> at = file.find("Cuda compilation tools")) {
    if (apply_tool_note(file.from(*at).head(1024).view(), image)) return image;
  }
  return image_of_sections(Elf(file, header));
}

Image open_device_elf(const Region& file) {
  const ElfHeader header = read_elf_header(file);
  if (header.machine != EM_CUDA && header.machine != EM_AMDGPU)
    file.damaged("this ELF file is not for a GPU");
  if (header.sections_at == 0) file.damaged("GPU code has no section table");
  if (header.sections_at <= file.size()) file.sub(0, header.sections_at, "GPU code").hold();
  const Elf elf(file, header);
  Image image = image_of_sections(elf);
  image.bytes = image.unpacked_bytes = elf.length();
  image.empty = true;
  image.self_contained = header.machine == EM_CUDA;
  for (ElfSymbol& symbol : elf.symbols()) {
    if (is_built_in(symbol.name)) continue;
    (symbol.defined() ? image.empty : image.self_contained) = false;
    if (header.machine == EM_CUDA && is_cubin_kernel(symbol)) {
      image.kernels.push_back(std::move(symbol.name));
    } else if (header.machine == EM_AMDGPU && symbol.name.ends_with(".kd")) {
      image.kernels.push_back(symbol.name.substr(0, symbol.name.size() - 3));
    }
  }
  return image;
}

std::vector<KernelCode> kernel_code(std::string_view cubin) {
  Budget budget(cubin.size());
  MemorySource source(cubin, budget);
  const Region file(source);
  const Elf elf(file, read_elf_header(file));
  std::vector<KernelCode> kernels;
  for (ElfSymbol& symbol : elf.symbols()) {
    if (!is_cubin_kernel(symbol)) continue;
    if (symbol.section >= elf.sections().size()) file.damaged("a kernel has no section");
    const ElfSection& section = elf.sections()[symbol.section];
    kernels.push_back({std::move(symbol.name), section.offset, elf.contents(section).view()});
  }
  return kernels;
}

}  // namespace gpuatlas::binary
