#include "gpuatlas/binary/ptx_text.hpp"

#include <algorithm>

#include "gpuatlas/base/text.hpp"

namespace gpuatlas::binary {
namespace {

constexpr bool is_ptx_name_letter(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' || c == '$' ||
         c == '%' || c == '.';
}

/// The words and marks of a text that may be too long to hold, without its comments and strings.
class PtxWords {
 public:
  explicit PtxWords(const Region& text) : text_(text) {
    const std::string_view start = text.head(3).view();
    at_ = start.size() - text::without_bom(start).size();
  }

  /// Empty at the end.
  std::string next() {
    skip_blanks();
    constexpr std::size_t kLongestName = 1 << 16;
    std::string word;
    while (is_ptx_name_letter(peek()) && word.size() < kLongestName) word += take();
    if (word.empty() && peek() != '\0') word += take();
    return word;
  }

 private:
  char peek(std::size_t ahead = 0) {
    if (at_ + ahead >= held_at_ + held_.size()) {
      held_at_ = at_;
      held_ = text_.chunk(at_, 2);
    }
    return at_ + ahead < held_at_ + held_.size() ? held_[at_ + ahead - held_at_] : '\0';
  }

  char take() {
    const char letter = peek();
    ++at_;
    return letter;
  }

  void skip_past(std::string_view end, std::size_t opener) {
    const std::optional<std::uint64_t> found = text_.find(end, at_ + opener);
    at_ = found ? *found + end.size() : text_.size();
    held_ = {};
    held_at_ = at_;
  }

  void skip_blanks() {
    for (char c = peek();; c = peek()) {
      if (c == ' ' || (c >= '\t' && c <= '\r')) {
        ++at_;
      } else if (c == '/' && peek(1) == '*') {
        skip_past("*/", 2);
      } else if ((c == '/' && peek(1) == '/') || c == '#') {
        skip_past("\n", 1);
      } else if (c == '"') {
        skip_past("\"", 1);
      } else {
        return;
      }
    }
  }

  Region text_;
  std::uint64_t at_ = 0;
  std::string_view held_;
  std::uint64_t held_at_ = 0;
};

}  // namespace

std::optional<Image> identify_ptx(const Region& text) {
  PtxWords words(text);
  if (words.next() != ".version") return std::nullopt;
  const std::optional<Version> version = parse_version(words.next());
  if (!version || words.next() != ".target") return std::nullopt;
  do {
    const std::string word = words.next();
    const bool named = word.starts_with("sm_") || word.starts_with("compute_");
    if (const std::optional<Target> target = named ? parse_any_target(word) : std::nullopt) {
      return Image{.kind = Kind::ptx, .target = *target, .ptx_version = version};
    }
  } while (words.next() == ",");
  return std::nullopt;
}

void open_ptx(const Region& text, Image& image) {
  image.empty = true;
  PtxWords words(text);
  for (std::string word = words.next(); !word.empty(); word = words.next()) {
    if (word == ".entry" || word == ".func" || word == ".global" || word == ".const") image.empty = false;
    if (word != ".entry") continue;
    image.kernels.push_back(words.next());
    text.budget().spend(image.kernels.back().size() + 256);
  }
}

void require_readable_ptx(std::uint64_t bytes) {
  constexpr std::uint64_t kLongestModule = 256 << 20;
  if (bytes > kLongestModule) throw CannotTell("it holds a PTX module over the limit of 256 MiB");
}

std::string ptx_string(const Region& rest) {
  constexpr std::uint64_t kLongestHeader = 512;
  if (!rest.head(kPtxMagic.size()).view().starts_with(kPtxMagic) ||
      !identify_ptx(rest.sub(0, rest.head(kLongestHeader).size(), "PTX"))) {
    return {};
  }
  // Rust and Go end a string with no NUL, so the next module or any other byte may follow it.
  const auto ends_text = [](unsigned char c) { return c < '\t' || (c > '\r' && c < ' '); };
  constexpr std::string_view kNextModule = "\n.version ";
  std::string module;
  for (bool ended = false; !ended;) {
    const std::string_view bytes = rest.chunk(module.size()).substr(0, 64 << 10);
    const std::string_view text(bytes.begin(), std::ranges::find_if(bytes, ends_text));
    rest.budget().spend(text.size());
    require_readable_ptx(module.size() + text.size());
    const std::size_t searched = module.size() - std::min(module.size(), kNextModule.size());
    const std::size_t next = module.append(text).find(kNextModule, searched);
    ended = text.size() < bytes.size() || bytes.empty() || next != std::string::npos;
    module.resize(std::min(next, module.size()));
  }
  const std::size_t last_line = module.rfind("\n}");
  module.resize(last_line != std::string::npos ? last_line + 2 : module.rfind('}') + 1);
  return text::contains(module, ".entry") ? module : std::string();
}

}  // namespace gpuatlas::binary
