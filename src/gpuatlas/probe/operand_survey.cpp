#include "gpuatlas/probe/operand_survey.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <map>
#include <set>
#include <utility>

#include "gpuatlas/base/hash.hpp"
#include "gpuatlas/base/text.hpp"
#include "gpuatlas/probe/operand_check.hpp"
#include "gpuatlas/toolkit.hpp"

namespace gpuatlas::probe {
namespace {

using atlas::TargetMask;

/// One way to ask: a release, a target, and a `.version` if not the newest.
struct Point {
  std::size_t release;
  std::size_t column;
  Version ptx = {};

  friend auto operator<=>(const Point&, const Point&) = default;
};

struct Experiment {
  const Sample* sample;
  Finding* finding;
  std::map<Point, Reply::Kind> replies = {};
  /// `kCompile` once code generation has refused what parsing passed. That is slow, and so is taken to hold
  /// everywhere, unless it is `narrow`: the one 32-bit address that is followed up.
  toolkit::Stage stage = toolkit::Stage::kParse;
  bool narrow = false;
  bool hangs = false;  ///< Too slow to ask about again.
  const Experiment* same_as = nullptr;

  TargetMask targets(std::size_t release) const { return sample->support.releases[release].accepted; }
  bool any(Reply::Kind kind) const {
    return std::any_of(replies.begin(), replies.end(),
                       [&](const auto& reply) { return reply.second == kind; });
  }
  bool mixed() const { return any(Reply::kAccepted) && (any(Reply::kRejected) || any(Reply::kFault)); }
  bool accepted_by(std::size_t release) const {
    return std::any_of(replies.begin(), replies.end(), [&](const auto& reply) {
      return reply.first.release == release && reply.second == Reply::kAccepted;
    });
  }
  Point first_accepted() const {
    return std::ranges::find_if(replies, [](const auto& reply) { return reply.second == Reply::kAccepted; })
        ->first;
  }
  /// The newest release that took it, and its first target that did.
  Point last_accepted() const {
    Point last{0, atlas::kMaxTargets};
    for (const auto& [point, kind] : replies) {
      if (kind == Reply::kAccepted && (point.release > last.release || last.column == atlas::kMaxTargets))
        last = {point.release, point.column};
    }
    return last;
  }
};

std::size_t first_column(TargetMask mask) { return static_cast<std::size_t>(std::countr_zero(mask)); }
std::size_t last_column(TargetMask mask) { return static_cast<std::size_t>(63 - std::countl_zero(mask)); }

/// Each variant is parsed at a few far-apart points, and compiled at one. Only one on which they disagree is
/// tried on every release, then on every target of two releases, then with every `.version` on one target.
class OperandSurveyor {
 public:
  OperandSurveyor(const std::vector<toolkit::Ptxas>& releases, const atlas::Atlas& atlas,
                  const EngineOptions& options)
      : releases_(releases),
        atlas_(atlas),
        options_(options),
        progress_(std::exchange(options_.progress, {})) {}

  /// `operand` must stay where it is until `run` has filled its findings.
  void add(OperandFindings& operand) {
    Attempts attempts = attempts_on(operand.samples.front());
    operand.slots = attempts.slots;
    operand.findings.reserve(attempts.all.size());
    for (Attempt& attempt : attempts.all) {
      operand.findings.push_back({attempt.slot, std::move(attempt.variant)});
      statements_.push_back(std::move(attempt.statement));
      experiments_.push_back({&operand.samples.front(), &operand.findings.back()});
    }
  }

  void run() {
    ask_at([&](const Experiment& experiment) { return far_points(experiment); });
    confirm();
    ask_at([&](const Experiment& experiment) { return far_points(experiment); });
    follow_up([&](const Experiment& experiment) { return every_release(experiment); });
    // A release may have refused only its lowest target.
    follow_up([&](const Experiment& experiment) {
      Points points = every_release(experiment);
      std::erase_if(points, [&](const Point& point) { return experiment.accepted_by(point.release); });
      for (Point& point : points) point.column = last_column(experiment.targets(point.release));
      return points;
    });
    follow_up([](const Experiment& experiment) {
      return every_target(experiment, experiment.first_accepted().release);
    });
    follow_up([](const Experiment& experiment) {
      return every_target(experiment, experiment.last_accepted().release);
    });
    follow_up([&](const Experiment& experiment) { return every_version(experiment); });
    for (Experiment& experiment : experiments_) {
      experiment.finding->outcome =
          conclude(experiment.same_as != nullptr ? *experiment.same_as : experiment);
      experiment.finding->fails_alone =
          experiment.stage == toolkit::Stage::kCompile || experiment.any(Reply::kFault);
    }
  }

 private:
  using Points = std::vector<Point>;
  using Asked = std::map<Point, std::vector<std::size_t>>;
  static constexpr std::size_t kPasses = 15;

  /// The oldest release at its lowest, the newest at its highest, and the first of the newest major version.
  Points far_points(const Experiment& experiment) const {
    const Points all = every_release(experiment);
    const Point& oldest = all.front();
    const std::size_t newest = all.back().release;
    const auto middle = std::find_if(all.begin(), all.end(), [&](const Point& point) {
      return releases_[point.release].version.major == releases_[newest].version.major;
    });
    return {{oldest.release, oldest.column, experiment.sample->support.min_ptx[oldest.column]},
            *middle,
            {newest, last_column(experiment.targets(newest))}};
  }

  Points every_release(const Experiment& experiment) const {
    Points points;
    for (std::size_t release = 0; release < releases_.size(); ++release) {
      if (experiment.targets(release) != 0)
        points.push_back({release, first_column(experiment.targets(release))});
    }
    return points;
  }

  static Points every_target(const Experiment& experiment, std::size_t release) {
    Points points;
    for (TargetMask rest = experiment.targets(release); rest != 0; rest &= rest - 1)
      points.push_back({release, first_column(rest)});
    return points;
  }

  /// With the oldest release that took it, whose targets allow the oldest versions.
  Points every_version(const Experiment& experiment) const {
    const Point at = experiment.first_accepted();
    Points points;
    const Version lowest = experiment.sample->support.min_ptx[at.column];
    const auto known = experiment.replies.find({at.release, at.column, lowest});
    if (known != experiment.replies.end() && known->second == Reply::kAccepted) return points;
    std::set<Version> versions = {lowest};
    for (const Toolkit& toolkit : kToolkits) {
      if (toolkit.ptx > lowest && toolkit.ptx <= releases_[at.release].ptx) versions.insert(toolkit.ptx);
    }
    for (const Version ptx : versions) points.push_back({at.release, at.column, ptx});
    return points;
  }

  void bound_targets(const Experiment& experiment, std::size_t release, ptx::Outcome& outcome) const {
    TargetMask taken = 0;
    for (const Point& point : every_target(experiment, release)) {
      if (experiment.replies.at(point) == Reply::kAccepted) taken |= atlas::bit(point.column);
    }
    const auto number = [&](std::size_t column) { return atlas_.targets()[column].number; };
    const TargetMask offered = experiment.targets(release);
    if (taken != 0 && first_column(taken) != first_column(offered))
      outcome.lowest_target = number(first_column(taken));
    if (taken != 0 && last_column(taken) != last_column(offered))
      outcome.highest_target = number(last_column(taken));
  }

  ptx::Outcome conclude(const Experiment& experiment) const {
    if (experiment.hangs)
      return {.kind = ptx::Outcome::kFault, .unsure_to = releases_.back().version.without_patch()};
    if (!experiment.any(Reply::kAccepted))
      return {experiment.any(Reply::kRejected) ? ptx::Outcome::kRejected : ptx::Outcome::kFault};
    ptx::Outcome outcome{ptx::Outcome::kAccepted};
    if (!experiment.mixed()) return outcome;

    bound_targets(experiment, experiment.first_accepted().release, outcome);
    bound_targets(experiment, experiment.last_accepted().release, outcome);
    for (const Point& point : every_release(experiment)) {
      if (!experiment.accepted_by(point.release))
        outcome.refused_by.push_back(releases_[point.release].version.without_patch());
    }
    const Points versions = every_version(experiment);
    const auto lowest = std::find_if(versions.begin(), versions.end(), [&](const Point& point) {
      const auto reply = experiment.replies.find(point);
      return reply != experiment.replies.end() && reply->second == Reply::kAccepted;
    });
    if (lowest != versions.begin() && lowest != versions.end()) outcome.min_ptx = lowest->ptx;
    return outcome;
  }

  /// Compiles what parsed. ptxas refuses every 32-bit address for one reason, slowly, so one stands for all.
  void confirm() {
    Asked asked;
    for (std::size_t i = 0; i < experiments_.size(); ++i) {
      const Experiment& experiment = experiments_[i];
      if (!experiment.any(Reply::kAccepted) || experiment.hangs) continue;
      const Point middle = far_points(experiment)[1];
      asked[experiment.replies.at(middle) == Reply::kAccepted ? middle : experiment.last_accepted()]
          .push_back(i);
    }
    std::vector<Experiment*> narrow;
    ask_all(asked, toolkit::Stage::kCompile,
            [&](Experiment& experiment, const Point& point, Reply::Kind kind, std::string_view message) {
              if (kind == Reply::kAccepted) return;
              experiment.stage = toolkit::Stage::kCompile;
              experiment.replies = {{point, kind}};
              if (text::contains(message, "32-Bit")) narrow.push_back(&experiment);
            });
    const auto widest = std::max_element(
        narrow.begin(), narrow.end(),
        [](const Experiment* a, const Experiment* b) { return a->sample->breadth() < b->sample->breadth(); });
    for (Experiment* const experiment : narrow) {
      experiment->narrow = experiment == *widest;
      experiment->same_as = *widest;
    }
  }

  template <typename Where>
  void ask_at(Where points_of) {
    for (const toolkit::Stage stage : {toolkit::Stage::kParse, toolkit::Stage::kCompile}) {
      Asked asked;
      for (std::size_t i = 0; i < experiments_.size(); ++i) {
        const Experiment& experiment = experiments_[i];
        if (experiment.hangs || experiment.stage != stage ||
            (stage == toolkit::Stage::kCompile && !experiment.narrow))
          continue;
        const Points points = points_of(experiment);
        for (const Point& point : std::set(points.begin(), points.end())) {
          if (!experiment.replies.contains(point)) asked[point].push_back(i);
        }
      }
      ask_all(asked, stage,
              [](Experiment& experiment, const Point& point, Reply::Kind kind, std::string_view) {
                experiment.replies[point] = kind;
              });
    }
  }

  /// Asks more only about the experiments whose replies disagree.
  template <typename Where>
  void follow_up(Where points_of) {
    ask_at(
        [&](const Experiment& experiment) { return experiment.mixed() ? points_of(experiment) : Points{}; });
  }

  template <typename Record>
  void ask_all(const Asked& asked, toolkit::Stage stage, Record record) {
    options_.stage = stage;
    options_.batch = stage == toolkit::Stage::kParse ? 1000 : 150;
    for (std::size_t release = 0; release < releases_.size(); ++release) {
      std::vector<Point> points;
      std::vector<Question> questions;
      for (const auto& [point, members] : asked) {
        if (point.release != release) continue;
        points.push_back(point);
        questions.push_back({atlas_.targets()[point.column], members, point.ptx});
      }
      const Replies replies = ask(releases_[release], statements_, questions, options_);
      for (std::size_t q = 0; q < questions.size(); ++q) {
        for (const std::size_t i : questions[q].statements) {
          const Reply reply = replies.by_question[q][i];
          if (text::contains(replies.messages[reply.message], "did not finish")) experiments_[i].hangs = true;
          record(experiments_[i], points[q], reply.kind, replies.messages[reply.message]);
        }
      }
      if (progress_) progress_(++steps_, kPasses * releases_.size());
    }
  }

  const std::vector<toolkit::Ptxas>& releases_;
  const atlas::Atlas& atlas_;
  EngineOptions options_;
  Progress progress_;
  std::size_t steps_ = 0;
  std::vector<Statement> statements_;
  std::vector<Experiment> experiments_;  ///< One for each statement.
};

std::string mark_of(const std::vector<Sample>& samples) {
  std::string forms;
  for (const Sample& sample : samples) forms += sample.spelling.form();
  return fmt::format("{:06x}", stable_hash(forms) >> 40U);
}

std::vector<std::string> words_of(const OperandFindings& operand) {
  std::vector<std::string> slots(operand.slots);
  for (const Finding& finding : operand.findings) {
    const std::string word = ptx::VariantTable::word(finding.variant, finding.outcome);
    if (!word.empty()) slots[finding.slot].append(slots[finding.slot].empty() ? "" : " ").append(word);
  }
  return slots;
}

}  // namespace

std::string survey_operands(const std::vector<toolkit::Ptxas>& releases, const std::vector<ptx::Rule>& rules,
                            const atlas::Atlas& atlas, const ptx::VariantTable* known,
                            EngineOptions options) {
  // Some odd operands send ptxas into an endless loop, and no statement needs a tenth of this.
  options.time_limit = std::chrono::seconds(2);
  std::string names = "releases";
  for (const toolkit::Ptxas& ptxas : releases) names.append(" ").append(to_string(ptxas.version));
  const std::map<std::string, std::vector<Sample>> samples = choose_samples(rules, atlas);
  std::vector<ptx::VariantTable::Entry> entries;
  std::vector<std::size_t> measured;  // Of `entries`: one for each of `operands`.
  std::vector<OperandFindings> operands;
  for (const auto& [key, list] : samples) {
    ptx::VariantTable::Entry& entry = entries.emplace_back(ptx::VariantTable::Entry{key, mark_of(list)});
    if (known != nullptr && known->releases() == names && known->mark(key) == entry.mark) {
      const std::vector<std::string_view> before = known->find(key).value();
      entry.slots.assign(before.begin(), before.end());
    } else {
      measured.push_back(entries.size() - 1);
      operands.push_back({list});
    }
  }
  OperandSurveyor surveyor(releases, atlas, options);
  for (OperandFindings& operand : operands) surveyor.add(operand);
  surveyor.run();
  check_findings(operands, releases, atlas, options);
  for (std::size_t i = 0; i < operands.size(); ++i) entries[measured[i]].slots = words_of(operands[i]);
  return ptx::VariantTable::write(names, entries);
}

}  // namespace gpuatlas::probe
