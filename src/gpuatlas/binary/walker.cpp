#include "gpuatlas/binary/walker.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "gpuatlas/base/text.hpp"
#include "gpuatlas/binary/archive.hpp"
#include "gpuatlas/binary/file_names.hpp"
#include "gpuatlas/binary/tar.hpp"
#include "gpuatlas/binary/zip.hpp"
#include "gpuatlas/os/mapped_file.hpp"
#include "gpuatlas/os/parallel.hpp"
#include "gpuatlas/ptx/lexer.hpp"

namespace gpuatlas::binary {
namespace {

/// A pipe may never end. One that starts as no known format is given up on much sooner.
constexpr std::uint64_t kLongestPipe = std::uint64_t{256} << 30;
constexpr std::uint64_t kLongestPipeOfData = std::uint64_t{1} << 30;

/// The members of a .conda that hold its files, which keep their paths as installed.
bool is_conda_payload(std::string_view name) {
  return (name.starts_with("pkg-") || name.starts_with("info-")) && name.ends_with(".tar.zst");
}

/// By its name, or, if it is the input itself, by a directive near its start.
bool resembles_ptx(const Region& file, std::string_view path) {
  if (!path.empty()) return path.ends_with(".ptx") || path.ends_with(".PTX");
  const std::string_view start = file.head(4096).view();
  return !text::contains(start, std::string_view("\0", 1)) &&
         std::ranges::any_of(text::lines(text::without_bom(start)), [](std::string_view line) {
           line = text::trim(line);
           return line.starts_with(".version") || line.starts_with(".target") ||
                  line.starts_with(".visible") || line.starts_with(".entry");
         });
}

}  // namespace

struct Walker::Place {
  std::string path;
  std::string members;  ///< What the paths of its members begin with, if it is an archive.
  const Depth& depth;
  unsigned jobs = 1;
  int nesting = 0;
  std::optional<std::string> static_archive = {};

  Place inner(std::string inner_path, std::string inner_members) const {
    if (nesting == kDeepestNesting)
      throw TooLarge(fmt::format("archives are nested more than {} deep", kDeepestNesting));
    return {std::move(inner_path), std::move(inner_members), depth, 1, nesting + 1};
  }
  Place member(const std::string& name) const { return inner(members + name, members + name + "/"); }
};

Format Walker::read_bytes(std::string_view bytes, const Release& release, const std::string& path,
                          unsigned jobs) {
  Budget budget(bytes.size());
  std::atomic<std::uint64_t> released = 0;
  MemorySource source(bytes, budget, [&](std::string_view part) {
    if (release) release(part);
    released += part.size();
    advance_(part.size());
  });
  const Format format = read_source(source, path, jobs);
  advance_(bytes.size() - std::min<std::uint64_t>(released, bytes.size()));
  return format;
}

Format Walker::read_input(os::InputStream& input, const std::string& path, unsigned jobs) {
  Format format = Format::data;
  if (input.size() != 0) {
    os::with_bytes(input, [&](std::string_view bytes, const os::ReleasePages& release) {
      format = read_bytes(bytes, release, path, jobs);
    });
    return format;
  }
  Budget budget(0);
  std::uint64_t limit = kLongestPipe;
  std::uint64_t length = 0;
  const auto produce = [&](std::span<char> out) {
    if (length > limit)
      throw TooLarge(fmt::format("it is longer than the limit of {} MiB for a pipe", limit >> 20));
    const std::size_t count = input.read(out);
    length += count;
    budget.allow_for(count);
    advance_(count);
    return count;
  };
  ForwardStream stream(produce, std::nullopt, budget);
  if (stream.size() != kUnknownSize) {
    // A short pipe is held whole, and its bytes have been counted as they came.
    MemorySource whole(Region(stream).chunk(0), budget);
    return read_source(whole, path, jobs);
  }
  if (detect_format(Region(stream)) == Format::data) limit = kLongestPipeOfData;
  format = read_source(stream, path, 1);
  // Whatever writes to the pipe would be killed if it were closed early.
  stream.finish();
  return format;
}

void Walker::read_one_of_many(const std::filesystem::path& file, const std::string& path, unsigned jobs) try {
  os::InputStream input(file);
  read_input(input, path, jobs);
} catch (const BadInput& error) {
  add_unread(path, error);
} catch (const CannotTell& error) {
  add_unread(path, error);
}

Format Walker::read_source(Source& source, const std::string& path, unsigned jobs) {
  Depth depth = depth_;
  // Among many files, the small ones add up to much.
  depth.open |= source.size() <= (path.empty() ? kAlwaysOpenedBytes : kAlwaysOpenedBytes / 16);
  return read(Region(source), {path, path.empty() ? "" : path + "/", depth, jobs});
}

Format Walker::read(const Region& file, const Place& place) {
  if (read_description(file, place)) return Format::data;
  const Format format = detect_format(file);
  // libarchive undoes every layer of compression at once, so this cannot nest.
  const auto read_contents = [&](const Region& contents) { read(contents, place); };
  switch (format) {
    case Format::archive: read_ar(file, place); break;
    case Format::zip: read_zip(file, place); break;
    case Format::tar: read_tar(file, place); break;
    case Format::compressed: with_decompressed(file, read_contents); break;
    case Format::rpm: {
      MetadataFile lead = read_rpm_lead(place.members, file.head(96).view());
      with_decompressed(file, read_contents);
      const std::lock_guard lock(mutex_);
      findings_.metadata.push_back(std::move(lead));
      break;
    }
    default: read_leaf(file, format, place);
  }
  return format;
}

void Walker::read_member(const Region& member, const Place& place) try {
  member.budget().spend(place.path.size());
  read(member, place);
} catch (const TooLarge&) {
  // The limits are those of the whole input.
  throw;
} catch (const BadInput& error) {
  add_unread(place.path, error);
} catch (const CannotTell& error) {
  add_unread(place.path, error);
}

void Walker::read_ar(const Region& archive, const Place& place) {
  bool is_deb = false;
  for_each_archive_member(archive, [&](const std::string& name, const Region& member) {
    is_deb |= name == "debian-binary";
    if (is_deb) {
      read(member,
           place.inner(place.members + name, place.members + (name.starts_with("control") ? "DEBIAN/" : "")));
      return;
    }
    const std::string path = place.path.empty() ? name : fmt::format("{}({})", place.path, name);
    Place object = place.inner(path, path + "/");
    object.jobs = place.jobs;
    object.static_archive = place.path;
    read_member(member, object);
  });
}

void Walker::read_zip(const Region& zip, const Place& place) {
  {
    const std::lock_guard lock(mutex_);
    findings_.archives.insert(place.members);
  }
  const auto read_contents = [&](const std::string& name, const Region& contents) {
    if (is_conda_payload(name)) {
      read(contents, place.inner(place.members + name, place.members));
    } else {
      read_member(contents, place.member(name));
    }
  };
  if (zip.forward_only()) return for_each_streamed_zip_member(zip, read_contents);

  std::vector<ZipMember> members = list_zip(zip);
  const unsigned jobs = zip.in_memory() ? place.jobs : 1;
  // Large members go first, as they take longest. The small ones stay in order, and are released in runs.
  const auto is_large = [](const ZipMember& member) { return member.packed_size >= (4 << 20); };
  if (jobs > 1) {
    std::ranges::stable_sort(members, std::greater(),
                             [&](const ZipMember& member) { return is_large(member) ? member.size : 0; });
  }
  std::uint64_t released = 0;
  os::parallel_for(members.size(), jobs, [&](std::size_t i) {
    const ZipMember& member = members[i];
    try {
      const std::unique_ptr<Unpacked> contents = open_zip_member(zip, member);
      read_contents(member.name, Region(*contents));
      contents->finish();
    } catch (const CannotTell& error) {
      add_unread(place.members + member.name, error);
    } catch (const TooLarge&) {
      throw;
    } catch (const BadInput& error) {
      throw BadInput(fmt::format("{}: {}", text::printable(member.name), error.what()), error.fix());
    }
    if (is_large(member)) return;
    const std::lock_guard lock(mutex_);
    zip.release_behind(released, member.offset);
  });
}

void Walker::read_tar(const Region& tar, const Place& place) {
  Layer layer;
  std::vector<std::string> links;
  for_each_tar_member(tar, [&](const std::string& name, const Region* contents) {
    layer.add(name);
    if (contents != nullptr) read_member(*contents, place.member(name));
    // `docker save` stores a repeated layer as a link to its first copy.
    if (contents == nullptr && last_name(name) == "layer.tar") links.push_back(place.members + name + "/");
  });
  const std::lock_guard lock(mutex_);
  findings_.archives.insert(place.members);
  if (!place.members.empty()) findings_.layers[place.members] = std::move(layer);
  for (const std::string& link : links) findings_.layers.try_emplace(link);
}

void Walker::read_leaf(const Region& file, Format format, const Place& place) {
  const bool unknown = format == Format::data && file.holds(0) && !is_plainly_irrelevant(file);
  const bool broken_ptx = format == Format::data && file.holds(0) && resembles_ptx(file, place.path);
  CodeFile found = read_code_file(file, format, place.depth, place.jobs);
  found.path = place.path;
  found.archive = place.static_archive;
  const bool has_code = !found.containers.empty() || found.kpack;
  if (!has_code && broken_ptx) {
    // The caller's parser names the line at fault.
    if (place.depth.ptx.read && file.in_memory()) place.depth.ptx.read(file.chunk(0), PtxOrigin::file);
    throw BadInput("PTX must begin with a valid .version and .target",
                   "begin it with lines such as `.version 8.0` and `.target sm_80`, saved as ASCII");
  }
  if (!has_code && unknown && (place.path.empty() || kind_of_name(place.path) == NameKind::code))
    throw CannotTell("it is of no kind that is read",
                     "if it is an archive or an installer, unpack it and name the folder");
  const std::lock_guard lock(mutex_);
  ++findings_.files_read;
  if (has_code) findings_.files.push_back(std::move(found));
}

/// Takes the file, if it is a package's metadata or a container image's manifest.
bool Walker::read_description(const Region& file, const Place& place) {
  constexpr std::uint64_t kLongestMetadata = 64 << 20;
  constexpr std::uint64_t kLongestManifest = 1 << 20;
  if (file.size() <= kLongestMetadata && is_metadata(place.path)) {
    MetadataFile metadata = read_metadata(place.path, file.head(file.size()).view());
    const std::lock_guard lock(mutex_);
    ++findings_.files_read;
    findings_.metadata.push_back(std::move(metadata));
    return true;
  }
  if (file.size() > kLongestManifest || !may_be_manifest(place.path)) return false;
  const std::string_view contents = file.head(file.size()).view();
  if (text::trim(contents).find_first_of("{[") != 0) return false;
  const std::lock_guard lock(mutex_);
  ++findings_.files_read;
  findings_.manifests[place.path] = contents;
  return true;
}

void Walker::add_unread(const std::string& path, const Error& error) {
  const NameKind kind = kind_of_name(path);
  if (kind == NameKind::data || kind == NameKind::test || is_tool(kind)) return;
  const std::lock_guard lock(mutex_);
  const auto* const syntax = dynamic_cast<const ptx::SyntaxError*>(&error);
  findings_.unread.push_back(
      {.path = path,
       .reason = syntax != nullptr ? fmt::format("line {}: {}", syntax->line(), error.what()) : error.what(),
       .damaged = dynamic_cast<const BadInput*>(&error) != nullptr});
}

}  // namespace gpuatlas::binary
