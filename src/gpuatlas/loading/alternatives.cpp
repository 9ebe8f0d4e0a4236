#include "gpuatlas/loading/alternatives.hpp"

#include <algorithm>

#include "gpuatlas/base/text.hpp"

namespace gpuatlas::loading {
namespace {

constexpr std::string_view kDigits = "0123456789";

bool is_letter(char c) { return c >= 'a' && c <= 'z'; }

struct Tag {
  std::string_view word;
  std::string_view number;
  std::size_t length = 0;
};

/// The release or target at the start of `text`, which is in lower case.
std::optional<Tag> tag_at(std::string_view text) {
  for (const std::string_view word : {"cuda", "cu", "rocm", "sm", "compute", "gfx"}) {
    if (!text.starts_with(word)) continue;
    const std::size_t start = std::min(text.find_first_not_of("_-v", word.size()), text.size());
    std::size_t end = std::min(text.find_first_not_of("0123456789.", start), text.size());
    while (end > start && text[end - 1] == '.') --end;
    if (end == start || !text::contains(kDigits, text.substr(start, 1))) continue;
    const std::string_view number = text.substr(start, end - start);
    // A target may end in one letter: sm90a, gfx90c, cuda12x.
    if (end < text.size() && is_letter(text[end]) && (end + 1 == text.size() || !is_letter(text[end + 1])))
      ++end;
    return Tag{word, number, end};
  }
  return std::nullopt;
}

/// "126" and "12.6" are 12.6. "12" names no minor version, and so no release.
std::optional<Version> cuda_release(std::string_view number) {
  if (text::contains(number, ".")) return parse_version(number);
  const std::optional<Version> digits = number.size() == 3 ? parse_version(number) : std::nullopt;
  return digits ? std::optional(Version{digits->major / 10, digits->major % 10}) : std::nullopt;
}

}  // namespace

AlternativeName alternative_name(std::string_view path) {
  const std::string lower = text::lower(path);
  AlternativeName name;
  for (std::size_t at = 0; at < lower.size();) {
    const bool starts_word = at == 0 || !is_letter(lower[at - 1]);
    const std::optional<Tag> tag = starts_word ? tag_at(std::string_view(lower).substr(at)) : std::nullopt;
    if (tag && tag->word.starts_with("cu")) name.cuda = cuda_release(tag->number);
    name.pattern += tag ? '*' : lower[at];
    at += tag ? tag->length : 1;
  }
  return name;
}

}  // namespace gpuatlas::loading
