#include "gpuatlas/commands/check/verdict.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "gpuatlas/loading/drivers.hpp"

namespace gpuatlas::commands {
namespace {

using loading::Load;
using loading::Outcome;
using loading::PartGroup;
using loading::Remedy;
using loading::Situation;
using loading::Standing;

/// Code that awaits its link can fail already, but cannot yet be said to load.
Load load_before_link(const PartGroup& group, Target gpu) {
  std::vector<binary::Image> images = group.images;
  for (binary::Image& image : images) {
    if (image.kind == binary::Kind::lto) image.kind = binary::Kind::ptx;
  }
  const Load linked = loading::load(images, {gpu});
  if (!loads(linked.verdict)) return loading::load(group.images, {gpu});
  return {.verdict = LoadVerdict::unknown,
          .image = linked.image,
          .reason = fmt::format(
              "It is relocatable and loads only after a device link; its {} code can be linked for {}.",
              group.images[*linked.image].target_name(), to_string(gpu.base())),
          .advice = "Check the linked library or program."};
}

/// One package on one GPU.
class PackageJudge {
 public:
  PackageJudge(const CheckResult& result, std::size_t package, Target gpu, const PtxModules& ptx,
               const CheckOptions& options)
      : index_(package),
        package_(result.packages[package]),
        groups_(std::span(result.groups).subspan(package_.first_group, package_.group_count)),
        situation_{gpu, options.driver ? std::optional(options.driver->version()) : std::nullopt},
        ptx_(ptx),
        options_(options),
        outcomes_(outcomes_with(situation_.driver)) {}

  const std::vector<Outcome>& outcomes() const { return outcomes_; }

  /// Nothing if it has no say in the verdict.
  std::optional<PackageVerdict> verdict() const {
    const std::set<LoadVerdict> verdicts = main_verdicts(outcomes_);
    const bool may_run = !package_.in_environment && (!groups_.empty() || package_.links_compiler);
    if (verdicts.empty() && package_.unread.empty() && !may_run) return std::nullopt;
    PackageVerdict result{.package = index_,
                          .verdict = verdicts.empty() ? LoadVerdict::unknown : combined(verdicts)};
    if (!package_.unread.empty() && !fails_whatever_was_unread()) result.verdict = LoadVerdict::unknown;
    if (package_.unread.empty()) result.min_cuda = lowest_level();
    result.failures = misses([&](const Outcome& outcome) {
      return outcome.standing == Standing::main && !is_enough(outcome.load.verdict);
    });
    result.gaps = gaps();
    result.remedy = remedy(result);
    return result;
  }

  std::vector<Miss> gaps() const { return misses(std::mem_fn(&Outcome::is_gap)); }

 private:
  bool is_enough(LoadVerdict verdict) const {
    return options_.require_native ? verdict == LoadVerdict::native : loads(verdict);
  }

  std::vector<Outcome> outcomes_with(std::optional<Version> driver, bool more_loads = false) const {
    const Situation situation{situation_.gpu, driver};
    std::vector<Outcome> outcomes;
    for (const PartGroup& group : groups_) {
      if (group.role == loading::PartRole::unlinked) {
        outcomes.push_back({load_before_link(group, situation.gpu)});
      } else {
        outcomes.push_back({loading::load(group.images, situation, group.runtime)});
        ptx_.apply(group.images, situation, outcomes.back().load);
      }
    }
    loading::find_main_code(groups_, outcomes, situation.gpu,
                            {options_.strict, package_.in_environment, more_loads});
    return outcomes;
  }

  static std::set<LoadVerdict> main_verdicts(const std::vector<Outcome>& outcomes) {
    std::set<LoadVerdict> verdicts;
    for (const Outcome& outcome : outcomes) {
      if (outcome.standing == Standing::main) verdicts.insert(outcome.load.verdict);
    }
    return verdicts;
  }

  bool fails_whatever_was_unread() const {
    return std::ranges::any_of(main_verdicts(outcomes_with(situation_.driver, true)), loading::fails);
  }

  /// Tries each level that some image asks for, as a lower one may do by way of another alternative.
  std::optional<Version> lowest_level() const {
    std::set<Version> levels;
    for (const Outcome& outcome : outcomes_) {
      if (outcome.load.needs_level) levels.insert(*outcome.load.needs_level);
    }
    for (const Version level : levels) {
      const std::set<LoadVerdict> verdicts = main_verdicts(outcomes_with(level));
      if (!verdicts.empty() && loads(combined(verdicts))) return level;
    }
    return std::nullopt;
  }

  /// The groups that `wanted` picks, joined where file, targets and reason are the same, the largest first.
  template <class Predicate>
  std::vector<Miss> misses(Predicate wanted) const {
    std::vector<Miss> found;
    std::map<std::size_t, std::uint64_t> bytes;
    std::map<std::tuple<std::string_view, std::string, std::string_view>, std::size_t> places;
    for (std::size_t i = 0; i < groups_.size(); ++i) {
      if (!wanted(outcomes_[i])) continue;
      const PartGroup& group = groups_[i];
      const auto [place, is_new] = places.try_emplace(
          {group.file, loading::describe_images(group.images), outcomes_[i].load.reason}, found.size());
      if (is_new) found.push_back({package_.first_group + i});
      Miss& miss = found[place->second];
      miss.parts += group.offsets.size();
      if (miss.kernel.empty()) miss.kernel = group.example;
      bytes[miss.group] += group.bytes;
    }
    std::ranges::stable_sort(found, std::greater(), [&](const Miss& miss) {
      const Outcome& outcome = outcomes_[miss.group - package_.first_group];
      return std::tuple(-static_cast<int>(outcome.standing), fails(outcome.load.verdict), bytes[miss.group]);
    });
    return found;
  }

  /// One remedy for all failures: the newest driver that any needs, and the build with the most instructions.
  std::optional<Remedy> remedy(const PackageVerdict& verdict) const {
    std::optional<Remedy> all;
    for (const Miss& miss : verdict.failures) {
      const std::size_t i = miss.group - package_.first_group;
      const bool only_by_jit = outcomes_[i].load.verdict == LoadVerdict::jit;
      const std::optional<Remedy> one =
          only_by_jit ? loading::remedy_by_building(situation_) : outcomes_[i].load.remedy;
      if (!one) continue;
      if (!all) all = one;
      all->driver = std::max(all->driver, one->driver);
      if (one->build && (!all->build || one->build->target.suffix > all->build->target.suffix))
        all->build = one->build;
    }
    const bool driver_suffices = all && all->driver && !all->build && verdict.min_cuda && situation_.driver &&
                                 *verdict.min_cuda > loading::cuda_level(*situation_.driver);
    if (driver_suffices) all->driver = verdict.min_cuda;
    return all;
  }

  std::size_t index_;
  const CheckedPackage& package_;
  std::span<const PartGroup> groups_;
  Situation situation_;
  const PtxModules& ptx_;
  const CheckOptions& options_;
  std::vector<Outcome> outcomes_;
};

PartCounts count_parts(const CheckResult& result, const std::vector<Outcome>& outcomes) {
  PartCounts counts;
  for (std::size_t i = 0; i < outcomes.size(); ++i) {
    const std::size_t parts = result.groups[i].offsets.size();
    if (outcomes[i].is_gap()) counts.gaps += parts;
    if (outcomes[i].standing != Standing::main) continue;
    switch (outcomes[i].load.verdict) {
      case LoadVerdict::native: counts.native += parts; break;
      case LoadVerdict::jit: counts.jit += parts; break;
      case LoadVerdict::unknown: counts.unknown += parts; break;
      default: counts.failing += parts;
    }
  }
  return counts;
}

void note_failing_dependencies(const CheckResult& result, std::vector<PackageVerdict>& verdicts) {
  for (const PackageVerdict& failing : verdicts) {
    if (!fails(failing.verdict)) continue;
    const std::vector<std::size_t>& dependents = result.packages[failing.package].needed_by;
    for (PackageVerdict& other : verdicts) {
      if (std::ranges::count(dependents, other.package) != 0) other.needs_failing.push_back(failing.package);
    }
  }
}

/// Failures, then what is not known, then what only needs a failing package; within each, by name.
void put_faults_first(const CheckResult& result, std::vector<PackageVerdict>& verdicts) {
  std::ranges::stable_sort(verdicts, {}, [&](const PackageVerdict& verdict) {
    return std::tuple(!fails(verdict.verdict), loads(verdict.verdict), verdict.failures.empty(),
                      verdict.needs_failing.empty(),
                      binary::normalised_name(result.packages[verdict.package].name));
  });
}

void state_lowest_driver(GpuCheck& check) {
  if (check.packages.empty() ||
      !std::ranges::all_of(check.packages, [](const auto& each) { return each.min_cuda.has_value(); }))
    return;
  check.min_cuda = std::ranges::max_element(check.packages, {}, &PackageVerdict::min_cuda)->min_cuda;
  if (!is_tegra(check.gpu.target)) check.min_driver = loading::lowest_driver(*check.min_cuda);
}

}  // namespace

LoadVerdict combined(const std::set<LoadVerdict>& verdicts) {
  using enum LoadVerdict;
  if (verdicts.contains(partial) ||
      (std::ranges::any_of(verdicts, loading::fails) && std::ranges::any_of(verdicts, loading::loads)))
    return partial;
  for (const LoadVerdict verdict : {driver_too_old, no_image, unknown, jit, native}) {
    if (verdicts.contains(verdict)) return verdict;
  }
  return no_image;
}

LoadVerdict verdict_without_main_code(const CheckResult& result) {
  const bool may_run = std::ranges::any_of(result.packages, [](const CheckedPackage& package) {
    return package.group_count != 0 || package.links_compiler || !package.unread.empty();
  });
  return may_run ? LoadVerdict::unknown : LoadVerdict::no_image;
}

GpuCheck check_on(const names::Gpu& gpu, const CheckResult& result, const PtxModules& ptx,
                  const CheckOptions& options) {
  GpuCheck check{.gpu = gpu};
  std::set<LoadVerdict> verdicts;
  for (std::size_t i = 0; i < result.packages.size(); ++i) {
    const PackageJudge judge(result, i, gpu.target, ptx, options);
    std::ranges::copy(judge.outcomes(), std::back_inserter(check.outcomes));
    const std::optional<PackageVerdict> verdict = judge.verdict();
    std::ranges::copy(verdict ? verdict->gaps : judge.gaps(), std::back_inserter(check.gaps));
    if (!verdict) continue;
    verdicts.insert(verdict->verdict);
    check.packages.push_back(*verdict);
  }
  check.verdict = verdicts.empty() ? verdict_without_main_code(result) : combined(verdicts);
  check.parts = count_parts(result, check.outcomes);
  check.answer = check.verdict == LoadVerdict::unknown ? Answer::unknown : Answer::yes;
  if (fails(check.verdict) || (options.require_native && check.parts.jit != 0)) check.answer = Answer::no;
  note_failing_dependencies(result, check.packages);
  put_faults_first(result, check.packages);
  state_lowest_driver(check);
  return check;
}

}  // namespace gpuatlas::commands
