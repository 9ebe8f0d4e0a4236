#include "gpuatlas/binary/code_file.hpp"

#include <algorithm>
#include <cstring>
#include <iterator>

#include "gpuatlas/binary/bundle.hpp"
#include "gpuatlas/binary/elf.hpp"
#include "gpuatlas/binary/ptx_text.hpp"
#include "gpuatlas/binary/search.hpp"
#include "gpuatlas/os/parallel.hpp"

namespace gpuatlas::binary {
namespace {

struct HostSection {
  std::string name;
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
};

/// Sorted by offset, without the empty ones.
using HostSections = std::vector<HostSection>;

HostSections in_file_order(HostSections sections) {
  std::erase_if(sections, [](const HostSection& section) { return section.size == 0; });
  std::ranges::stable_sort(sections, {}, &HostSection::offset);
  return sections;
}

HostSections elf_sections(const Region& file, const ElfHeader& header, const Excerpts& passed = {}) {
  const Elf elf(file, header, passed);
  HostSections sections;
  for (const ElfSection& section : elf.sections()) {
    sections.push_back({std::string(elf.name(section, 128)), section.offset, section.size});
  }
  return in_file_order(std::move(sections));
}

HostSections pe_sections(const Region& file) {
  constexpr std::uint64_t kCoffHeader = 24;
  constexpr std::uint64_t kRecord = 40;
  const std::uint64_t at = file.read(0x3c, 4, "the PE header").u32(0);
  const Bytes header = file.read(at, kCoffHeader, "the PE header");
  const Bytes table =
      file.read(at + kCoffHeader + header.u16(20), header.u16(6) * kRecord, "the PE section table");
  HostSections sections;
  for (std::uint64_t i = 0; i < table.size(); i += kRecord) {
    const std::uint64_t offset = table.u32(i + 20);
    const std::uint64_t size = offset == 0 ? 0 : file.sub(offset, table.u32(i + 16), "a PE section").size();
    sections.push_back({std::string(table.text(i, 8)), offset, size});
  }
  return in_file_order(std::move(sections));
}

/// Searches the stretches between large sections side by side. No container crosses the start of a section,
/// but if one does, the file is searched in one piece.
std::vector<Container> search_in_parallel(const Region& file, const HostSections& sections,
                                          const Depth& depth, unsigned jobs) {
  constexpr std::uint64_t kShortestStretch = 8 << 20;
  struct Stretch {
    std::uint64_t offset = 0;
    std::uint64_t length = 0;
    std::vector<Container> found;
  };
  std::vector<Stretch> stretches{{0, file.size()}};
  for (const HostSection& section : sections) {
    if (jobs == 1 || section.offset - stretches.back().offset < kShortestStretch) continue;
    stretches.back().length = section.offset - stretches.back().offset;
    stretches.push_back({section.offset, file.size() - section.offset});
  }
  if (stretches.size() == 1) return search(file, file.size(), depth, Searched::host_file);

  // From the end, where the packed images are, which take longest.
  os::parallel_for(stretches.size(), jobs, [&](std::size_t i) {
    Stretch& stretch = stretches[stretches.size() - 1 - i];
    stretch.found = search(file.from(stretch.offset), stretch.length, depth, Searched::host_file);
  });
  std::vector<Container> all;
  for (Stretch& stretch : stretches) {
    if (!all.empty() && all.back().offset + all.back().bytes > file.start() + stretch.offset) {
      return search(file, file.size(), depth, Searched::host_file);
    }
    std::ranges::move(stretch.found, std::back_inserter(all));
  }
  return all;
}

/// Where only containers belong, anything else is the remains of one.
void require_padding(const Region& file, std::uint64_t from, std::uint64_t to) {
  while (from < to) {
    const std::string_view bytes = file.chunk(from).substr(0, to - from);
    file.budget().spend(bytes.size());
    const std::size_t stray = bytes.find_first_not_of('\0');
    if (stray != std::string_view::npos) file.damaged("a container has no valid header", from + stray);
    from += bytes.size();
  }
}

/// Going back over a stream is costly, so behind its window only a gap too long for padding is read.
void require_only_containers(const Region& file, const HostSection& section,
                             const std::vector<Container>& containers, std::uint64_t longest_padding) {
  const std::uint64_t end = section.offset + section.size;
  std::uint64_t at = section.offset;
  const auto gap_to = [&](std::uint64_t next) {
    if (next > at && (file.holds(at) || next - at > longest_padding)) require_padding(file, at, next);
  };
  for (auto it = std::ranges::lower_bound(containers, at, {}, &Container::offset);
       it != containers.end() && it->offset < end; ++it) {
    gap_to(it->offset);
    at = it->offset + it->bytes;
  }
  gap_to(end);
}

void place_in_sections(const Region& file, const HostSections& sections, std::vector<Container>& containers) {
  for (Container& container : containers) {
    const auto next = std::ranges::upper_bound(sections, container.offset, {}, &HostSection::offset);
    if (next == sections.begin()) continue;
    const HostSection& section = *std::prev(next);
    if (container.offset - section.offset < section.size) container.section = section.name;
    for (Image& image : container.images) image.relocatable |= container.for_device_link();
  }
  for (const HostSection& section : sections) {
    if (section.name == ".nv_fatbin" || section.name == "__nv_relfatbin") {
      require_only_containers(file, section, containers, 64);
    } else if (section.name == ".nv_fatb") {
      require_only_containers(file, section, containers, 512);
    } else if (section.name == ".hip_fatbin" || section.name == ".hip_fat") {
      require_only_containers(file, section, containers, 4096);
    }
  }
}

/// An object built with `-fgpu-rdc` has a section for each target, named after it.
void add_bundle_of_sections(const HostSections& sections, std::vector<Container>& containers) {
  Container bundle{.packaging = Packaging::bundle, .section = std::string(kBundleMagic)};
  for (const HostSection& section : sections) {
    if (!section.name.starts_with(kBundleMagic)) continue;
    std::optional<Image> image =
        image_of_bundle_id(std::string_view(section.name).substr(kBundleMagic.size()));
    if (!image) continue;
    image->relocatable = true;
    image->offset = section.offset;
    image->bytes = image->unpacked_bytes = section.size;
    if (bundle.images.empty()) bundle.offset = section.offset;
    bundle.bytes += section.size;
    bundle.images.push_back(std::move(*image));
  }
  if (bundle.images.empty()) return;
  std::erase_if(containers, [](const Container& found) { return found.section.starts_with(kBundleMagic); });
  containers.push_back(std::move(bundle));
}

std::vector<Container> counted_from(std::uint64_t start, std::vector<Container> containers) {
  for (Container& container : containers) {
    container.offset -= start;
    for (Image& image : container.images) image.offset -= start;
  }
  return containers;
}

void read_kpack_section(const Region& file, const HostSections& sections, CodeFile& result) {
  for (const HostSection& section : sections) {
    if (section.name == ".rocm_kpack_ref" || section.name == ".kpackrf")
      result.kpack = read_kpack_reference(file.read(section.offset, section.size, "a section"));
  }
}

/// From a name such as `libcudart.so.12`, or `libcudart-1a2b3c4d.so.12.4.127` in a wheel.
std::optional<Version> linked_runtime(const Region& file, const ElfHeader& header) {
  for (const std::string& name : read_elf_dynamic(file, header).needed) {
    const std::size_t suffix = name.find(".so.");
    if (!name.starts_with("libcudart") || suffix == std::string::npos) continue;
    if (const std::optional<Version> release = parse_version(name.substr(suffix + 4)))
      return Version{release->major};
  }
  return std::nullopt;
}

/// A file that is one image of a portable IR.
Container whole_file_image(const Region& file, Format format) {
  Image image{.kind = Kind::spirv, .foreign_target = "spirv"};
  if (format == Format::tile_ir) {
    const Bytes header = file.read(0, 10, "the Tile IR header");
    image = {.kind = Kind::tile_ir, .toolkit = Version{header.u8(8), header.u8(9)}, .foreign_target = "any"};
  }
  return bare_container(std::move(image), 0, file.final_size());
}

Container ptx_file(const Region& file, const Depth& depth) {
  std::string copy;
  while (!file.in_memory() && !file.chunk(copy.size()).empty()) {
    require_readable_ptx(copy.size());
    copy += file.chunk(copy.size());
  }
  const std::string_view text = file.in_memory() ? file.chunk(0) : copy;
  return bare_container(read_ptx_module(text, file.budget(), depth, PtxOrigin::file), 0, text.size());
}

/// Copies what may be the names of an ELF file's sections, if they lie in this stretch.
void keep_section_names(const Region& file, std::uint64_t offset, std::uint64_t length, Excerpts& kept) {
  constexpr std::string_view kOwnName(".shstrtab\0", 10);
  constexpr std::uint64_t kReach = 32 << 10;
  constexpr std::size_t kMostKept = 16;
  const std::uint64_t first = offset - std::min(offset, kReach);
  if (!file.holds(first)) return;
  const std::string_view bytes = file.from(first).head(length + 2 * kReach).view();
  const Bytes rest = Bytes(bytes).from(std::min<std::uint64_t>(offset - first, bytes.size()));
  if (kept.size() < kMostKept &&
      memmem(rest.view().data(), rest.size(), kOwnName.data(), kOwnName.size()) != nullptr)
    kept[first] = bytes;
}

/// An ELF file's sections are listed at or near its end, so in a stream the table is read in passing. lld
/// puts their names before those of the symbols, which may be longer than what a stream holds.
std::vector<Container> search_past_table(const Region& file, const ElfHeader& header, const Depth& depth,
                                         HostSections& sections, CodeFile& result) {
  constexpr std::uint64_t kStep = 256 << 10;
  const std::uint64_t table = file.sub(0, header.sections_at, "the ELF file").size();
  std::vector<Container> found;
  std::uint64_t at = 0;
  const auto search_up_to = [&](std::uint64_t end) {
    if (end <= at) return;
    std::ranges::move(search(file.from(at), end - at, depth, Searched::host_file), std::back_inserter(found));
    at = found.empty() ? end : std::max(end, found.back().offset + found.back().bytes - file.start());
  };
  search_up_to(result.linked ? std::min(table, end_of_segments(file, header)) : table);
  Excerpts passed;
  while (at < std::min(table, file.size())) {
    keep_section_names(file, at, kStep, passed);
    search_up_to(std::min(table, at + kStep));
  }
  sections = elf_sections(file, header, passed);
  read_kpack_section(file, sections, result);
  search_up_to(file.size());
  return found;
}

void read_host_file(const Region& file, const Depth& depth, unsigned jobs, CodeFile& result) {
  const std::optional<ElfHeader> elf =
      result.format == Format::elf ? std::optional(read_elf_header(file)) : std::nullopt;
  result.linked = !elf || !elf->relocatable();
  HostSections sections;
  std::vector<Container> found;
  if (elf && !file.in_memory()) {
    found = search_past_table(file, *elf, depth, sections, result);
  } else {
    sections = elf ? elf_sections(file, *elf) : pe_sections(file);
    found = search_in_parallel(file, sections, depth, file.in_memory() ? jobs : 1);
    read_kpack_section(file, sections, result);
  }
  file.final_size();
  for (const HostSection& section : sections) file.sub(section.offset, section.size, "a section");
  if (elf && result.linked && !found.empty() && file.holds(0)) result.runtime = linked_runtime(file, *elf);
  result.containers = counted_from(file.start(), std::move(found));
  place_in_sections(file, sections, result.containers);
  add_bundle_of_sections(sections, result.containers);
}

}  // namespace

CodeFile read_code_file(const Region& file, Format format, const Depth& depth, unsigned jobs) {
  file.keep_history();
  CodeFile result{.format = format};
  if (result.is_host_file()) {
    read_host_file(file, depth, jobs, result);
  } else if (format == Format::ptx) {
    result.containers.push_back(ptx_file(file, depth));
  } else if (format == Format::tile_ir || format == Format::spirv) {
    result.containers.push_back(whole_file_image(file, format));
  } else if (format == Format::kpack) {
    result.containers = read_kpack(file);
  } else {
    const Searched what = format == Format::data ? Searched::data : Searched::gpu_code;
    result.containers = counted_from(file.start(), search(file, file.size(), depth, what));
    if (format == Format::fatbin)
      require_only_containers(file, {"", 0, file.final_size()}, result.containers, 0);
  }
  result.bytes = file.final_size();
  // In a stream of unknown size, a container may have stated more bytes than came.
  for (const Container& container : result.containers)
    file.sub(container.offset, container.bytes, "GPU code");
  std::erase_if(result.containers, [](const Container& container) { return container.images.empty(); });
  return result;
}

}  // namespace gpuatlas::binary
