#include "gpuatlas/atlas/matrix.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "gpuatlas/atlas/sass_summary.hpp"
#include "gpuatlas/base/embedded.hpp"
#include "gpuatlas/base/error.hpp"
#include "gpuatlas/base/text.hpp"

namespace gpuatlas::atlas {
namespace {

/// Gives each distinct key a place in a vector, made when the key is first seen.
template <class Key, class Item>
class Pool {
 public:
  explicit Pool(std::vector<Item>& items) : items_(&items) {}

  template <class Make>
  std::size_t place(const Key& key, Make make) {
    const auto [entry, added] = places_.try_emplace(key, items_->size());
    if (added) items_->push_back(make());
    return entry->second;
  }

 private:
  std::vector<Item>* items_;
  std::map<Key, std::size_t> places_;
};

/// The comment that opens the family's catalog file.
std::string family_summary(const std::string& name) {
  for (const auto& [path, source] : embedded_files()) {
    if (path == "catalog/" + name + ".forms" && source.starts_with('#'))
      return std::string(text::trim(source.substr(1, source.find('\n'))));
  }
  return {};
}

std::size_t place_family(Pool<std::string, Matrix::Family>& families, const ptx::Form& form) {
  const std::string name(form.family.empty() ? ptx::first_word_of(form.text) : form.family);
  return families.place(name, [&] { return Matrix::Family{name, family_summary(form.family)}; });
}

char cell_letter(Verdict verdict) { return Matrix::kLetters[static_cast<std::size_t>(verdict)]; }

char cell_of(const Release& release, const Support::InRelease& in, TargetMask target) {
  if ((release.targets & target) == 0) return Matrix::kNoTarget;
  if ((in.accepted & target) != 0) return cell_letter(Verdict::kAccepted);
  if ((in.faults & target) != 0) return cell_letter(Verdict::kCompilerFault);
  return (in.unknown & target) != 0 ? Matrix::kNotProbed : Matrix::kRejected;
}

Matrix::Profile profile_of(const Atlas& atlas, const Support& support) {
  Matrix::Profile profile{.targets = atlas.describe(support.ever_accepted(), atlas.offered(support)),
                          .releases = atlas.describe_releases(support)};
  const std::size_t columns = atlas.targets().size();
  for (std::size_t release = 0; release < support.releases.size(); ++release) {
    std::string& cells = profile.cells.emplace_back();
    for (std::size_t i = 0; i < columns; ++i)
      cells += cell_of(atlas.releases()[release], support.releases[release], bit(i));
  }
  for (std::size_t i = 0; i < columns; ++i) profile.min_ptx.push_back(support.min_ptx[i]);
  return profile;
}

std::pair<std::vector<TargetMask>, std::array<Version, kMaxTargets>> support_key(const Support& support) {
  std::vector<TargetMask> masks;
  for (const Support::InRelease& in : support.releases)
    masks.insert(masks.end(), {in.accepted, in.faults, in.unknown});
  return {std::move(masks), support.min_ptx};
}

Matrix::Profile profile_of(const ProbeResult& result, std::size_t form) {
  Matrix::Profile profile{.cells = {""}};
  std::vector<Target> accepted;
  for (std::size_t i = 0; i < result.targets.size(); ++i) {
    profile.cells[0] += cell_letter(result.cell(form, i).verdict);
    profile.messages.push_back(result.cell(form, i).message);
    if (result.accepted(form, i)) accepted.push_back(result.targets[i]);
  }
  // No ranges: they would take in targets that were not asked.
  for (const Target target : accepted)
    profile.targets.append(profile.targets.empty() ? "" : ", ").append(to_string(target));
  return profile;
}

}  // namespace

Matrix to_matrix(const Atlas& atlas, const std::vector<std::string>& globs) {
  const SassSummary& sass = SassSummary::shipped();
  Matrix matrix{.targets = {atlas.targets().begin(), atlas.targets().end()},
                .sass_ptxas = sass.ptxas(),
                .sass_targets = {sass.targets().begin(), sass.targets().end()}};
  Support not_probed;
  for (const Release& release : atlas.releases()) {
    matrix.releases.push_back({release.ptxas, release.ptx, atlas.targets_in(release.targets)});
    not_probed.releases.push_back({.unknown = release.targets});
  }
  Pool<std::string, Matrix::Family> families(matrix.families);
  Pool<decltype(support_key(not_probed)), Matrix::Profile> profiles(matrix.profiles);
  Pool<Matrix::Lowerings, Matrix::Lowerings> lowerings(matrix.lowerings);
  for (const ptx::Form& form : ptx::catalog_forms(globs)) {
    if (form.family == ptx::kUnverifiedFamily) continue;
    const Support support = atlas.find(form.text).value_or(not_probed);
    Matrix::Lowerings code;
    for (const Target target : sass.targets()) {
      const std::optional<SassBrief> brief = sass.find(form.text, target);
      code.push_back(brief ? brief->text() : "");
    }
    matrix.rows.push_back({form.text, place_family(families, form),
                           profiles.place(support_key(support), [&] { return profile_of(atlas, support); }),
                           lowerings.place(code, [&] { return code; })});
  }
  return matrix;
}

Matrix to_matrix(const ProbeResult& result, const std::vector<std::string>& globs) {
  if (result.cells.empty()) throw BadInput("the result has no verdicts to show");
  ptx::select(result.forms, globs);  // Refuses globs that match nothing.
  Matrix matrix{.from_result = true,
                .targets = result.targets,
                .releases = {{result.ptxas, result.ptx, result.targets}},
                .messages = result.messages,
                .lowerings = {Matrix::Lowerings{}}};
  Pool<std::string, Matrix::Family> families(matrix.families);
  Pool<Matrix::Profile, Matrix::Profile> profiles(matrix.profiles);
  for (std::size_t i = 0; i < result.forms.size(); ++i) {
    const ptx::Form& form = result.forms[i];
    if (!ptx::matches(form, globs)) continue;
    Matrix::Profile profile = profile_of(result, i);
    matrix.rows.push_back(
        {form.text, place_family(families, form), profiles.place(profile, [&] { return profile; })});
  }
  return matrix;
}

}  // namespace gpuatlas::atlas
