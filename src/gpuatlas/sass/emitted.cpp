#include "gpuatlas/sass/emitted.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <set>
#include <tuple>

namespace gpuatlas::sass {
namespace {

/// For each opcode value, the plainest PTX seen to lead to it.
class Sightings {
 public:
  /// `varied` is true if the inputs are not the usual ones.
  void add(std::span<const toolkit::SassInstruction> code, bool varied, const std::string& form) {
    const std::lock_guard lock(mutex_);
    for (const toolkit::SassInstruction& instruction : code) {
      const auto [entry, added] = seen_.try_emplace(instruction.word.opcode());
      Sighting& best = entry->second;
      // A total order, so that the threads' timing changes nothing.
      const std::array cost = {std::size_t{form.empty()}, code.size(), std::size_t{varied}, form.size()};
      const std::string name(toolkit::SassText(instruction.text).name);
      if (added || std::tuple(cost, form, name) < std::tuple(best.cost, best.form, best.name))
        best = {cost, form, name};
    }
  }

  std::vector<atlas::EmittedOpcode> list() const {
    std::vector<atlas::EmittedOpcode> result;
    result.reserve(seen_.size());
    for (const auto& [opcode, best] : seen_) result.push_back({opcode, best.name, best.form});
    return result;
  }

 private:
  struct Sighting {
    std::array<std::size_t, 4> cost{};
    std::string form;
    std::string name;
  };
  std::mutex mutex_;
  std::map<std::uint16_t, Sighting> seen_;
};

/// Each input in turn from each other origin; then all in uniform registers, with each in turn an immediate.
void add_variations(std::vector<Trial>& trials, std::vector<std::string>& labels, const ptx::Form& form) {
  constexpr std::size_t kMostInputs = 4;
  const Subject subject = subject_of(form);
  std::vector<std::size_t> inputs;
  for (std::size_t i = 0; i < subject.registers.size(); ++i) {
    if (subject.registers[i].read) inputs.push_back(i);
  }
  if (inputs.empty()) return;
  const auto add = [&](std::vector<Origin> origins, const std::string& how) {
    trials.push_back({subject, std::move(origins)});
    labels.push_back(fmt::format("{} // {}", form.text, how));
  };
  const std::vector<Origin> uniform(subject.registers.size(), Origin::kUniform);
  add(uniform, "uniform inputs");
  if (inputs.size() > kMostInputs) return;
  for (const std::size_t input : inputs) {
    const auto with = [&](std::vector<Origin> origins, Origin origin) {
      origins[input] = origin;
      return origins;
    };
    const std::string& name = subject.registers[input].name;
    for (const Origin origin : {Origin::kUniform, Origin::kConstant, Origin::kImmediate}) {
      add(with(usual_origins(subject), origin), fmt::format("{} {}", name, origin_name(origin)));
    }
    if (inputs.size() > 1)
      add(with(uniform, Origin::kImmediate), fmt::format("{} immediate, others uniform", name));
  }
}

}  // namespace

std::vector<atlas::EmittedOpcode> emitted_opcodes(const Tools& tools, const SassMap& map, unsigned jobs) {
  constexpr std::size_t kShortCode = 8;
  const std::vector<ptx::Form>& forms = map.probe.forms;
  Sightings sightings;
  // The sample has one form for each PTX opcode and set of machine opcodes.
  std::set<std::pair<std::string_view, std::set<std::uint16_t>>> sampled;
  std::vector<Trial> trials;
  std::vector<std::string> labels;
  for (std::size_t form = 0; form < forms.size(); ++form) {
    const std::vector<toolkit::SassInstruction>& code = map.at(form, 0).code.instructions;
    sightings.add(code, false, forms[form].text);
    std::set<std::uint16_t> opcodes;
    for (const toolkit::SassInstruction& instruction : code) opcodes.insert(instruction.word.opcode());
    if (!code.empty() && code.size() <= kShortCode &&
        sampled.emplace(ptx::first_word_of(forms[form].text), std::move(opcodes)).second) {
      add_variations(trials, labels, forms[form]);
    }
  }
  // ptxas refuses some variations, such as an immediate address. They show nothing, and are passed over.
  run_trials(tools, map.probe.targets[0], trials, jobs,
             [&](std::size_t i, toolkit::SassFunction kernel, const HarnessFilter& filter) {
               sightings.add(kernel.instructions, true, "");
               sightings.add(filter.own_code(trials[i].subject, std::move(kernel)).instructions, true,
                             labels[i]);
             });
  return sightings.list();
}

std::vector<Target> summary_targets(const toolkit::Ptxas& ptxas) {
  std::vector<Target> targets;
  for (const int number : {75, 80, 86, 89, 90, 100, 103, 110, 120, 121}) {
    const Target target = nvidia_target(number).most_capable();
    if (ptxas.has(target)) targets.push_back(target);
  }
  return targets;
}

std::string build_summary(const Tools& tools, const std::vector<ptx::Form>& forms,
                          std::vector<Target> targets, const MapOptions& options) {
  std::sort(targets.begin(), targets.end());
  targets.erase(std::unique(targets.begin(), targets.end()), targets.end());
  std::vector<atlas::SassColumn> columns;
  for (const Target target : targets) {
    if (options.progress) options.progress(columns.size(), targets.size());
    const SassMap map = map_forms(tools, forms, {target}, {.jobs = options.jobs});
    atlas::SassColumn& column = columns.emplace_back(atlas::SassColumn{target});
    for (const Mapping& cell : map.cells) column.briefs.push_back(cell.brief);
    column.emitted = emitted_opcodes(tools, map, options.jobs);
  }
  std::vector<std::string> texts(forms.size());
  std::transform(forms.begin(), forms.end(), texts.begin(), [](const ptx::Form& form) { return form.text; });
  return atlas::write_sass_summary(tools.ptxas.version, texts, columns);
}

}  // namespace gpuatlas::sass
