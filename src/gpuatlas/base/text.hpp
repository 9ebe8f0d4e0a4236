#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace gpuatlas::text {

inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

/// `find_first_of` for hot loops: that calls `memchr` once for each character of the text.
class CharacterSet {
 public:
  explicit constexpr CharacterSet(std::string_view members) {
    for (const unsigned char c : members) bits_[c / 64U] |= std::uint64_t{1} << (c % 64U);
  }
  constexpr bool has(unsigned char c) const { return (bits_[c / 64U] >> (c % 64U) & 1U) != 0; }
  /// The size of the text if none is there.
  constexpr std::size_t find(std::string_view text, std::size_t from = 0) const {
    while (from < text.size() && !has(text[from])) ++from;
    return from;
  }

 private:
  std::array<std::uint64_t, 4> bits_{};
};

std::string_view trim(std::string_view text);
std::string_view without_bom(std::string_view text);
std::string lower(std::string_view text);

/// What `to` brings in is not searched again.
void replace_every(std::string& text, std::string_view from, std::string_view to);

/// The non-empty pieces between any of the `separators`.
std::vector<std::string_view> split(std::string_view text, std::string_view separators);

/// Every line, blank ones too, without its LF or CRLF.
std::vector<std::string_view> lines(std::string_view text);

/// A whole decimal number, or nothing.
std::optional<std::int64_t> to_integer(std::string_view text);

/// `*` is any run of characters, `?` any one. Letter case is ignored.
bool glob_match(std::string_view pattern, std::string_view text);

/// Insertions, deletions, substitutions and swaps of neighbours that turn one into the other.
std::size_t edit_distance(std::string_view a, std::string_view b);

/// Up to `most` candidates close enough to be what was meant, nearest first. Letter case is ignored.
std::vector<std::string> nearest(std::string_view word, std::span<const std::string> candidates,
                                 std::size_t most = 3);

/// Users' text made safe for a message: control characters escaped, cut after `most` bytes.
std::string printable(std::string_view text, std::size_t most = 200);

/// "1 form", "12,345 forms".
std::string count(std::size_t number, std::string_view noun);

/// "12,345".
std::string grouped(std::size_t number);

}  // namespace gpuatlas::text
