// The file is a heading, the releases, and then sorted lines of two sorts:
//
//   #3fa2c107<tab>b32 u32 one b64:from=90:ptx=7.8         what one slot takes
//   add.u32 2 u32<tab>91c0d4 3fa2c107                       the mark of one operand's samples, and its slots
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "gpuatlas/base/embedded.hpp"
#include "gpuatlas/base/error.hpp"
#include "gpuatlas/base/hash.hpp"
#include "gpuatlas/base/text.hpp"
#include "gpuatlas/ptx/variants.hpp"

namespace gpuatlas::ptx {
namespace {

constexpr std::string_view kVariantsHeading = "gpuatlas-operands 1\n";

}  // namespace

VariantTable::VariantTable(std::string_view text) {
  if (!text.starts_with(kVariantsHeading))
    throw BadInput("the file is not a table of operands of this format");
  text.remove_prefix(kVariantsHeading.size());
  releases_ = text.substr(0, text.find('\n'));
  lines_ = text.substr(std::min(releases_.size() + 1, text.size()));
}

const VariantTable& VariantTable::shipped() {
  static const VariantTable table(embedded("atlas/operands.txt"));
  return table;
}

Version VariantTable::newest_release() const {
  return parse_version(releases_.substr(releases_.rfind(' ') + 1)).value_or(Version{}).without_patch();
}

std::optional<std::string_view> VariantTable::look_up(std::string_view key) const {
  for (std::string_view range = lines_; !range.empty();) {
    const std::size_t start = range.substr(0, range.size() / 2).rfind('\n') + 1;
    const std::size_t tab = range.find('\t', start);
    const std::size_t end = range.find('\n', tab);
    const int order = range.substr(start, tab - start).compare(key);
    if (order == 0) return range.substr(tab + 1, end - tab - 1);
    range = order < 0 ? range.substr(end + 1) : range.substr(0, start);
  }
  return std::nullopt;
}

std::optional<std::vector<std::string_view>> VariantTable::find(std::string_view key) const {
  const std::optional<std::string_view> line = look_up(key);
  if (!line) return std::nullopt;
  std::vector<std::string_view> slots = text::split(line->substr(line->find(' ')), " ");
  for (std::string_view& slot : slots) slot = slot == "-" ? "" : look_up("#" + std::string(slot)).value();
  return slots;
}

std::string_view VariantTable::mark(std::string_view key) const {
  const std::string_view line = look_up(key).value_or("");
  return line.substr(0, line.find(' '));
}

Outcome VariantTable::outcome(std::string_view words, std::string_view variant) {
  for (const std::string_view word : text::split(words, " ")) {
    if (word.substr(0, word.find(':')) != variant) continue;
    Outcome outcome{Outcome::kAccepted};
    for (const std::string_view bound : text::split(word.substr(variant.size()), ":")) {
      const std::string_view value = bound.substr(bound.find('=') + 1);
      if (bound == "fault") outcome.kind = Outcome::kFault;
      if (bound == "refused") outcome.kind = Outcome::kRejected;
      if (bound.starts_with("unsure=")) outcome.unsure_to = parse_version(value).value();
      if (bound.starts_with("from="))
        outcome.lowest_target = static_cast<int>(text::to_integer(value).value());
      if (bound.starts_with("to="))
        outcome.highest_target = static_cast<int>(text::to_integer(value).value());
      if (bound.starts_with("ptx=")) outcome.min_ptx = parse_version(value).value();
      if (!bound.starts_with("not=")) continue;
      for (const std::string_view release : text::split(value, ","))
        outcome.refused_by.push_back(parse_version(release).value());
    }
    return outcome;
  }
  return {};
}

std::string VariantTable::word(std::string_view variant, const Outcome& outcome) {
  const bool sure = outcome.unsure_to == Version{};
  if (outcome.kind == Outcome::kRejected && sure) return {};
  std::string word(variant);
  if (!sure) word += ":unsure=" + to_string(outcome.unsure_to);
  if (outcome.kind == Outcome::kRejected) word += ":refused";
  if (outcome.kind == Outcome::kFault) word += ":fault";
  if (outcome.lowest_target != 0) word += fmt::format(":from={}", outcome.lowest_target);
  if (outcome.highest_target != 0) word += fmt::format(":to={}", outcome.highest_target);
  if (outcome.min_ptx != Version{}) word += ":ptx=" + to_string(outcome.min_ptx);
  for (const Version& release : outcome.refused_by) {
    word.append(&release == outcome.refused_by.data() ? ":not=" : ",").append(to_string(release));
  }
  return word;
}

std::string VariantTable::write(std::string_view releases, std::span<const Entry> entries) {
  std::set<std::string> lines;
  for (const Entry& entry : entries) {
    std::vector<std::string> names;
    for (const std::string& words : entry.slots) {
      names.push_back(words.empty() ? "-" : fmt::format("{:08x}", stable_hash(words) >> 32U));
      if (!words.empty()) lines.insert(fmt::format("#{}\t{}\n", names.back(), words));
    }
    lines.insert(fmt::format("{}\t{} {}\n", entry.key, entry.mark, fmt::join(names, " ")));
  }
  return fmt::format("{}{}\n{}", kVariantsHeading, releases, fmt::join(lines, ""));
}

}  // namespace gpuatlas::ptx
