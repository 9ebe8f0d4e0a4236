#include "gpuatlas/binary/archive.hpp"

#include "gpuatlas/base/text.hpp"

namespace gpuatlas::binary {

void for_each_archive_member(const Region& archive,
                             const std::function<void(const std::string&, const Region&)>& visit) {
  constexpr std::uint64_t kMagic = 8;
  constexpr std::uint64_t kHeader = 60;
  constexpr std::size_t kLongestName = 1024;
  if (archive.head(kMagic).view() == "!<thin>\n") {
    throw CannotTell("a thin archive holds only the names of its objects",
                     "name the objects or their folder");
  }
  std::string long_names;
  for (std::uint64_t at = kMagic; !archive.chunk(at).empty();) {
    const std::string header(archive.read(at, kHeader, "the header of an archive member").view());
    const std::optional<std::int64_t> size = text::to_integer(text::trim(header.substr(48, 10)));
    if (!header.ends_with("`\n") || !size || *size < 0)
      archive.damaged("an archive member has no valid header", at);
    Region member = archive.sub(at + kHeader, *size, "an archive member");
    at += kHeader + member.size() + member.size() % 2;

    std::string name(text::trim(header.substr(0, 16)));
    if (name == "//") {
      long_names = member.head(member.size()).view();
      continue;
    }
    if (name == "/" || name == "/SYM64/") continue;
    const std::size_t prefix = name.starts_with('/') ? 1 : name.starts_with("#1/") ? 3 : 0;
    const std::optional<std::int64_t> number =
        prefix != 0 ? text::to_integer(name.substr(prefix)) : std::nullopt;
    if (number && prefix == 1) {
      const std::string_view listed = Bytes(long_names, member.start()).text(*number, kLongestName);
      name = listed.substr(0, listed.find('\n'));
    } else if (number) {
      name = member.read(0, *number, "the name of an archive member").text(0, kLongestName);
      member = member.from(*number);
    }
    if (name.ends_with('/')) name.pop_back();
    visit(name, member);
  }
}

}  // namespace gpuatlas::binary
