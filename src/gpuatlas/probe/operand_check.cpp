#include "gpuatlas/probe/operand_check.hpp"

#include <algorithm>
#include <deque>
#include <map>
#include <utility>

namespace gpuatlas::probe {
namespace {

/// A finding, put to the test in one sample.
struct Check {
  Finding* finding;
  std::size_t statement;
  std::size_t as_it_was;  ///< The sample unchanged. Where that fails, the variant proves nothing.
  std::span<const Target> targets;
};

constexpr int kChip = 1;
constexpr int kArchitecture = 10;

/// The first target of each chip or architecture, or the last.
std::vector<Target> one_of_each(int unit, const std::vector<Target>& all, bool last) {
  std::vector<Target> chosen;
  for (const Target target : all) {
    if (chosen.empty() || chosen.back().number / unit != target.number / unit) chosen.push_back(target);
    if (last) chosen.back() = target;
  }
  return chosen;
}

class FindingChecker {
 public:
  FindingChecker(std::span<OperandFindings> operands, const std::vector<toolkit::Ptxas>& releases,
                 const atlas::Atlas& atlas, EngineOptions options)
      : operands_(operands), releases_(releases), atlas_(atlas), options_(std::move(options)) {
    options_.batch = 400;
  }

  /// From the newest release down, so that a finding is dropped at its first failure.
  void run() {
    const Progress progress = std::exchange(options_.progress, {});
    unsure_to_ = releases_.back().version.without_patch();
    for (release_ = releases_.size(); release_-- > 0;) {
      if (!is_first_or_last_of_major()) continue;
      for (round_ = 0; round_ < kMostSamples; ++round_) run_round();
      if (release_ > 0) unsure_to_ = releases_[release_ - 1].version.without_patch();
      if (progress) progress(releases_.size() - release_, releases_.size());
    }
  }

 private:
  bool is_first_or_last_of_major() const {
    return release_ == 0 || release_ + 1 == releases_.size() ||
           releases_[release_ - 1].version.major != releases_[release_ + 1].version.major;
  }

  bool is_first_round() const { return round_ == 0 && release_ + 1 == releases_.size(); }
  bool is_current() const { return releases_[release_].version.major == releases_.back().version.major; }

  bool expects_yes(const Finding& finding, Target target) const {
    const toolkit::Ptxas& ptxas = releases_[release_];
    return finding.outcome.kind == ptx::Outcome::kAccepted && finding.outcome.allows(target) &&
           finding.outcome.allows(ptxas.version.without_patch(), ptxas.ptx);
  }

  /// One sample of each operand.
  void run_round() {
    statements_.clear();
    targets_.clear();
    std::vector<Check> checks;
    for (OperandFindings& operand : operands_) plan(operand, checks);
    for (std::size_t turn = 0; !checks.empty(); ++turn) {
      ask_turn(checks, turn);
      std::erase_if(checks, [&](const Check& check) { return !goes_on(check, turn + 1); });
    }
  }

  /// Whether it is made on one more architecture. What the parser refuses rarely depends on that, where the
  /// code that is generated differs on each.
  bool goes_on(const Check& check, std::size_t turn) const {
    const Finding& finding = *check.finding;
    if (!is_current() || turn == check.targets.size() || finding.outcome.unsure_to != Version{}) return false;
    if (finding.fails_alone) return is_first_round() && !finding.outcome.bounded();
    // A target that emulates `mma` skips some checks of the parser.
    return expects_yes(finding, target_of(check, turn)) ||
           (round_ < 2 && statements_[check.statement].code.starts_with("mma."));
  }

  void plan(OperandFindings& operand, std::vector<Check>& checks) {
    const std::size_t lone_rounds = is_current() ? 3 : 1;  // Each check there is a process.
    const bool is_new = round_ < operand.samples.size();
    if (!is_new && round_ >= lone_rounds) return;
    const Sample& sample = operand.samples[(round_ + release_) % operand.samples.size()];
    const std::vector<Target> all = atlas_.targets_in(sample.support.releases[release_].accepted);
    if (all.empty()) return;
    const std::span<const Target> architectures =
        targets_.emplace_back(one_of_each(kArchitecture, all, round_ % 2 != 0));
    const std::span<const Target> chips =
        is_first_round() ? targets_.emplace_back(one_of_each(kChip, all, false)) : architectures;
    const std::size_t as_it_was = statements_.size();
    statements_.push_back(prepare(sample.spelling.form()));
    for (Attempt& attempt : attempts_on(sample).all) {
      const auto finding = std::find_if(
          operand.findings.begin(), operand.findings.end(),
          [&](const Finding& f) { return f.slot == attempt.slot && f.variant == attempt.variant; });
      if (finding == operand.findings.end() || finding->outcome.unsure_to != Version{}) continue;
      if (finding->fails_alone ? round_ >= lone_rounds : !is_new) continue;
      // Most variants are refused, and an old release that takes one in a rare form matters least.
      if (finding->outcome.kind != ptx::Outcome::kAccepted && !is_current() && round_ >= 2) continue;
      if (finding->fails_alone) attempt.statement.company = Statement::kOwnRun;
      checks.push_back(
          {&*finding, statements_.size(), as_it_was, finding->fails_alone ? chips : architectures});
      statements_.push_back(std::move(attempt.statement));
    }
  }

  Target target_of(const Check& check, std::size_t turn) const {
    return check.targets[(round_ + release_ + turn) % check.targets.size()];
  }

  void ask_turn(const std::vector<Check>& checks, std::size_t turn) {
    std::map<Target, std::size_t> places;
    std::vector<Question> questions;
    for (const Check& check : checks) {
      const auto [place, is_new] = places.try_emplace(target_of(check, turn), questions.size());
      if (is_new) questions.push_back({place->first});
      std::vector<std::size_t>& asked = questions[place->second].statements;
      if (asked.empty() || asked.back() < check.as_it_was) asked.push_back(check.as_it_was);
      asked.push_back(check.statement);
    }
    const Replies replies = ask(releases_[release_], statements_, questions, options_);
    for (const Check& check : checks) {
      const Target target = target_of(check, turn);
      const std::vector<Reply>& there = replies.by_question[places[target]];
      if (there[check.as_it_was].kind == Reply::kAccepted &&
          (there[check.statement].kind == Reply::kAccepted) != expects_yes(*check.finding, target)) {
        check.finding->outcome.unsure_to = unsure_to_;
      }
    }
  }

  std::span<OperandFindings> operands_;
  const std::vector<toolkit::Ptxas>& releases_;
  const atlas::Atlas& atlas_;
  EngineOptions options_;
  std::size_t release_ = 0;
  std::size_t round_ = 0;
  Version unsure_to_;  ///< The newest release that a failure now leaves in doubt.
  std::vector<Statement> statements_;
  std::deque<std::vector<Target>> targets_;  ///< Which checks refer to.
};

}  // namespace

void check_findings(std::span<OperandFindings> operands, const std::vector<toolkit::Ptxas>& releases,
                    const atlas::Atlas& atlas, EngineOptions options) {
  FindingChecker(operands, releases, atlas, std::move(options)).run();
}

}  // namespace gpuatlas::probe
