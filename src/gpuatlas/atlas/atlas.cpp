#include "gpuatlas/atlas/atlas.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "gpuatlas/atlas/in_place.hpp"
#include "gpuatlas/atlas/stored.hpp"
#include "gpuatlas/base/embedded.hpp"
#include "gpuatlas/base/error.hpp"
#include "gpuatlas/base/text.hpp"
#include "gpuatlas/names/ranges.hpp"
#include "gpuatlas/os/file.hpp"

namespace gpuatlas::atlas {

TargetMask Support::ever_accepted() const {
  TargetMask mask = 0;
  for (const InRelease& release : releases) mask |= release.accepted;
  return mask;
}

Support& Support::operator&=(const Support& other) {
  for (std::size_t i = 0; i < releases.size(); ++i) {
    InRelease& mine = releases[i];
    const InRelease& theirs = other.releases[i];
    const TargetMask open = (mine.accepted | mine.unknown) & (theirs.accepted | theirs.unknown);
    mine.accepted &= theirs.accepted;
    mine.faults |= theirs.faults;
    mine.unknown = open & ~mine.accepted;
  }
  const TargetMask accepted = ever_accepted();
  for (std::size_t i = 0; i < kMaxTargets; ++i) {
    const bool known = (accepted & bit(i)) != 0 && std::min(min_ptx[i], other.min_ptx[i]) != Version{};
    min_ptx[i] = known ? std::max(min_ptx[i], other.min_ptx[i]) : Version{};
  }
  return *this;
}

Atlas::Atlas(std::string_view text) {
  if (take_field(text, '\n') != stored::kHeading) throw BadInput("the file is not an atlas of this format");
  while (!text.empty()) {
    const std::vector<std::string_view> words = text::split(take_field(text, '\n'), " ");
    if (words.at(0) == "targets") {
      for (const std::string_view name : std::span(words).subspan(1))
        targets_.push_back(parse_any_target(name).value());
    } else if (words[0] == "release") {
      releases_.push_back({parse_version(words.at(1)).value(), parse_version(words.at(2)).value(),
                           static_cast<TargetMask>(text::to_integer(words.at(3)).value())});
    } else {
      profiles_ = text.substr(0, static_cast<std::size_t>(text::to_integer(words.at(1)).value()));
      forms_ = text.substr(profiles_.size());
      break;
    }
  }
  for (std::size_t i = 0; i < targets_.size(); ++i) stored_columns_.push_back(i);
  stored_releases_ = releases_;
}

const Atlas& Atlas::shipped() {
  static const Atlas atlas(embedded("atlas/verdicts.txt"));
  return atlas;
}

std::size_t Atlas::add_column(Target target) {
  if (const std::optional<std::size_t> known = column(target)) return *known;
  if (targets_.size() == kMaxTargets)
    throw BadInput(fmt::format("an atlas holds {} targets at most", kMaxTargets));
  const auto place = targets_.insert(std::upper_bound(targets_.begin(), targets_.end(), target), target);
  const auto added = static_cast<std::size_t>(place - targets_.begin());
  const TargetMask below = bit(added) - 1;
  for (Release& release : releases_)
    release.targets = (release.targets & below) | (release.targets & ~below) << 1;
  for (std::size_t& moved : stored_columns_) moved += moved >= added ? 1 : 0;
  return added;
}

void Atlas::extend(const ProbeResult& result) {
  const Version toolkit = result.ptxas.without_patch();
  if (!find_release(toolkit)) {
    const auto later = [&](const Release& release) { return release.toolkit() > toolkit; };
    releases_.insert(std::find_if(releases_.begin(), releases_.end(), later), {result.ptxas, result.ptx});
  }
  for (const Target target : result.targets) {
    const std::size_t added = add_column(target);
    releases_[release(toolkit)].targets |= bit(added);
  }
  Added& added = added_.emplace_back(Added{toolkit, result.targets});
  for (std::size_t form = 0; form < result.forms.size(); ++form) {
    std::vector<Verdict> verdicts(result.targets.size());
    for (std::size_t i = 0; i < verdicts.size(); ++i) verdicts[i] = result.cell(form, i).verdict;
    added.verdicts[result.forms[form].text] = std::move(verdicts);
  }
}

std::size_t Atlas::form_count() const { return forms_.empty() ? 0 : forms_.size() / (forms_.find('\n') + 1); }

std::optional<std::size_t> Atlas::column(Target target) const {
  const auto found = std::lower_bound(targets_.begin(), targets_.end(), target);
  if (found == targets_.end() || *found != target) return std::nullopt;
  return found - targets_.begin();
}

std::optional<std::size_t> Atlas::find_release(Version toolkit) const {
  for (std::size_t i = 0; i < releases_.size(); ++i) {
    if (releases_[i].toolkit() == toolkit.without_patch()) return i;
  }
  return std::nullopt;
}

std::size_t Atlas::release(std::optional<Version> toolkit) const {
  if (!toolkit && !releases_.empty()) return releases_.size() - 1;
  if (const auto found = find_release(toolkit.value_or(Version{}))) return *found;
  std::string known;
  for (const Release& release : releases_)
    known.append(known.empty() ? "" : ", ").append(to_string(release.toolkit()));
  throw CannotTell(
      fmt::format("the atlas has no ptxas {}; it has {}", to_string(toolkit.value_or(Version{})), known),
      "add that release: `gpuatlas probe --ptxas PATH -o new.json`, then pass `--atlas new.json`");
}

void Atlas::decode(std::string_view profile, Support& support) const {
  std::size_t at = 0;
  for (const Release& stored_release : stored_releases_) {
    Support::InRelease& in = support.releases[release(stored_release.ptxas)];
    for (std::size_t i = 0; i < stored_columns_.size(); ++i) {
      if ((stored_release.targets & bit(i)) == 0) continue;
      in.set(stored_columns_[i], profile[at] == stored::kAccepted, profile[at] == stored::kFault);
      ++at;
    }
    ++at;
  }
  for (const std::size_t column : stored_columns_) {
    int tenths = 0;
    for (const char digit : profile.substr(at, stored::kVersionWidth))
      tenths = digit == ' ' ? 0 : tenths * 10 + (digit - '0');
    support.min_ptx[column] = {tenths / 10, tenths % 10};
    at += stored::kVersionWidth;
  }
}

std::string_view Atlas::stored_profile(std::string_view form) const {
  // A space follows each key.
  return after_key(forms_, stored::key(form, stored::kFormKeyDigits)).value_or(" ").substr(1);
}

std::string_view Atlas::profile(std::string_view form) const {
  return added_.empty() ? stored_profile(form) : "";
}

std::optional<Support> Atlas::find(std::string_view form) const {
  Support support;
  support.releases.reserve(releases_.size());
  for (const Release& release : releases_) support.releases.push_back({.unknown = release.targets});
  const std::string_view profile_key = stored_profile(form);
  bool found = !profile_key.empty();
  if (found) decode(after_key(profiles_, profile_key).value().substr(1), support);
  for (const Added& added : added_) {
    const auto entry = added.verdicts.find(std::string(form));
    if (entry == added.verdicts.end()) continue;
    found = true;
    for (std::size_t i = 0; i < added.targets.size(); ++i) {
      support.releases[release(added.toolkit)].set(*column(added.targets[i]),
                                                   entry->second[i] == Verdict::kAccepted,
                                                   entry->second[i] == Verdict::kCompilerFault);
    }
  }
  return found ? std::optional(std::move(support)) : std::nullopt;
}

std::optional<Support> Atlas::find_all(std::span<const std::string> forms) const {
  std::optional<Support> all = forms.empty() ? std::nullopt : find(forms[0]);
  for (std::size_t i = 1; all && i < forms.size(); ++i) {
    const std::optional<Support> next = find(forms[i]);
    if (!next) return std::nullopt;
    *all &= *next;
  }
  return all;
}

std::vector<Target> Atlas::targets_in(TargetMask mask) const {
  std::vector<Target> chosen;
  for (std::size_t i = 0; i < targets_.size(); ++i) {
    if ((mask & bit(i)) != 0) chosen.push_back(targets_[i]);
  }
  return chosen;
}

TargetMask Atlas::offered(const Support& support) const {
  TargetMask mask = 0;
  for (std::size_t i = 0; i < releases_.size(); ++i)
    mask |= support.releases[i].accepted != 0 ? releases_[i].targets : 0;
  return mask;
}

std::string Atlas::describe(TargetMask mask, TargetMask all) const {
  return names::target_ranges(targets_in(mask & all), targets_in(all));
}

std::string Atlas::describe_releases(const Support& support, TargetMask among) const {
  std::vector<Version> all;
  std::vector<Version> chosen;
  for (std::size_t i = 0; i < releases_.size(); ++i) {
    all.push_back(releases_[i].toolkit());
    if ((support.releases[i].accepted & among) != 0) chosen.push_back(all.back());
  }
  return names::version_ranges(chosen, all);
}

Atlas load_atlas(const std::vector<std::string>& result_files) {
  Atlas atlas = Atlas::shipped();
  for (const std::string& path : result_files) atlas.extend(parse_result_file(os::read_file(path), path));
  return atlas;
}

}  // namespace gpuatlas::atlas
