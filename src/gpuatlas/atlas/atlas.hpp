#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "gpuatlas/atlas/result.hpp"
#include "gpuatlas/target.hpp"
#include "gpuatlas/version.hpp"

namespace gpuatlas::atlas {

/// Bit i stands for `Atlas::targets()[i]`.
using TargetMask = std::uint64_t;
inline constexpr std::size_t kMaxTargets = 64;

constexpr TargetMask bit(std::size_t column) { return TargetMask{1} << column; }

struct Release {
  Version ptxas;  ///< 13.0.88
  Version ptx;    ///< Its newest `.version`.
  TargetMask targets = 0;

  Version toolkit() const { return ptxas.without_patch(); }
};

/// Where one form is accepted, under each release's newest `.version`.
struct Support {
  struct InRelease {
    TargetMask accepted = 0;
    TargetMask faults = 0;
    TargetMask unknown = 0;  ///< Not probed: only in a release that a user's result added.

    void set(std::size_t column, bool is_accepted, bool is_fault) {
      accepted = is_accepted ? accepted | bit(column) : accepted & ~bit(column);
      faults = is_fault ? faults | bit(column) : faults & ~bit(column);
      unknown &= ~bit(column);
    }
    friend bool operator==(const InRelease&, const InRelease&) = default;
  };
  std::vector<InRelease> releases;  ///< As `Atlas::releases()`.
  /// By target: the lowest `.version` that takes the form there, never below the target's own. 0.0 where it
  /// is accepted by no release, or only by one that a user's result added.
  std::array<Version, kMaxTargets> min_ptx{};

  /// By any release.
  TargetMask ever_accepted() const;
  /// Narrows this to where both are accepted, as for a spelling with several witnesses or a whole file.
  Support& operator&=(const Support& other);
  friend bool operator==(const Support&, const Support&) = default;
};

/// The verdicts of several ptxas releases on the whole catalog. A lookup reads the stored text in place.
class Atlas {
 public:
  /// `text` is what `write_atlas` made, and must outlive this.
  explicit Atlas(std::string_view text);

  /// The one built into the program.
  static const Atlas& shipped();

  /// Adds a user's result. Its verdicts replace those of the same toolkit release.
  void extend(const ProbeResult& result);

  /// Those of every release. Sorted.
  std::span<const Target> targets() const { return targets_; }
  /// Oldest first.
  std::span<const Release> releases() const { return releases_; }
  std::size_t form_count() const;

  std::optional<std::size_t> column(Target target) const;
  std::optional<std::size_t> find_release(Version toolkit) const;
  /// The same, or the newest if none is given. Throws `CannotTell`, saying how to add the release.
  std::size_t release(std::optional<Version> toolkit) const;

  /// By the exact text of a form of the catalog, or of a user's result.
  std::optional<Support> find(std::string_view form) const;
  /// Far quicker than `find`: forms with the same profile have the same support. Empty says nothing.
  std::string_view profile(std::string_view form) const;
  /// Where all of these forms are accepted. Nothing if there is none, or one is not in the atlas.
  std::optional<Support> find_all(std::span<const std::string> forms) const;

  std::vector<Target> targets_in(TargetMask mask) const;
  /// The targets of the releases that accept it anywhere.
  TargetMask offered(const Support& support) const;
  /// "sm_80 and later", among the targets of `all`.
  std::string describe(TargetMask mask, TargetMask all) const;
  /// "12.8 and later": the releases that accept it on any of `among`.
  std::string describe_releases(const Support& support, TargetMask among = ~TargetMask{0}) const;

 private:
  struct Added {
    Version toolkit;
    std::vector<Target> targets;
    std::unordered_map<std::string, std::vector<Verdict>> verdicts;
  };

  std::size_t add_column(Target target);
  std::string_view stored_profile(std::string_view form) const;
  void decode(std::string_view profile, Support& support) const;

  std::vector<Target> targets_;
  std::vector<Release> releases_;
  /// Where each character of a stored profile belongs.
  std::vector<std::size_t> stored_columns_;
  std::vector<Release> stored_releases_;
  std::string_view profiles_;
  std::string_view forms_;
  std::vector<Added> added_;
};

/// The shipped atlas, extended by these result files.
Atlas load_atlas(const std::vector<std::string>& result_files);

/// The stored text for `supports`, one for each of `forms`. The same facts always give the same bytes.
std::string write_atlas(std::span<const Target> targets, std::span<const Release> releases,
                        std::span<const std::string> forms, std::span<const Support> supports);

}  // namespace gpuatlas::atlas
