#include "gpuatlas/advise/ptx_check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <map>

#include "gpuatlas/advise/acceptance.hpp"
#include "gpuatlas/advise/directive_needs.hpp"
#include "gpuatlas/base/text.hpp"
#include "gpuatlas/ptx/mistake.hpp"
#include "gpuatlas/ptx/module.hpp"
#include "gpuatlas/ptx/shape_cache.hpp"
#include "gpuatlas/toolkit.hpp"

namespace gpuatlas::advise {
namespace {

using atlas::bit;
using atlas::Support;
using atlas::TargetMask;

/// Instructions of one shape, or the uses of one directive.
struct Demand {
  std::string name;  ///< The mnemonic or directive.
  std::string text;
  Support support;
  TargetMask accepted = 0;
  TargetMask unknown = 0;
  std::string doubt;
  char cta_group = 0;
  bool reported = false;  ///< Or else only its first line is kept.
  std::vector<std::size_t> lines;
};

/// Lines with the same name and reason are one entry.
class LineList {
 public:
  void add(const Demand& demand, const std::string& reason) {
    const auto [entry, is_new] = places_.try_emplace(demand.name + '\n' + reason, list_.size());
    if (is_new) list_.push_back({{}, demand.text, reason});
    std::vector<std::size_t>& lines = list_[entry->second].lines;
    lines.insert(lines.end(), demand.lines.begin(), demand.lines.end());
  }

  void append_to(std::vector<PtxLines>& all) {
    for (PtxLines& entry : list_) {
      std::sort(entry.lines.begin(), entry.lines.end());
      all.push_back(std::move(entry));
    }
  }

 private:
  std::vector<PtxLines> list_;
  std::map<std::string, std::size_t> places_;
};

class PtxChecker : public ptx::Listener {
 public:
  PtxChecker(const atlas::Atlas& atlas, const PtxCheckOptions& options) : atlas_(atlas), options_(options) {}

  PtxReport finish() {
    Support all = everywhere(atlas_);
    TargetMask accepted = offered_;
    for (const Demand& demand : demands_) {
      accepted &= demand.accepted | demand.unknown;
      for (std::size_t i = 0; i < atlas::kMaxTargets; ++i)
        all.min_ptx[i] = std::max(all.min_ptx[i], demand.support.min_ptx[i]);
    }
    report_.memory = memory_.total();
    report_.offered = atlas_.targets_in(offered_);
    report_.accepted = atlas_.targets_in(accepted);
    if (accepted != 0) find_lowest(all, static_cast<std::size_t>(std::countr_zero(accepted)));
    if (column_ && (accepted & bit(*column_)) != 0) report_.min_ptx_as_declared = all.min_ptx[*column_];
    list_lines();
    for (const NvidiaChip& chip : kNvidiaChips) {
      const Target gpu = nvidia_target(chip.number);
      if (gpu != gpu.renamed() || !atlas_.column(gpu)) continue;
      report_.chips.push_back(gpu);
      if (report_.errors.empty() && reaches(gpu)) report_.reaches.push_back(gpu);
      if ((accepted & targets_for(gpu, atlas_)) != 0) report_.could_reach.push_back(gpu);
    }
    for (const Target gpu : options_.gpus) report_.gpus.push_back(judge_gpu(gpu, accepted));
    return std::move(report_);
  }

 private:
  void header(const ptx::ModuleHeader& header) override {
    header_ = header;
    report_.target = header.target;
    report_.version = header.version;
    const std::string target = to_string(header.target);
    if (!is_plausible(header.target) && (header.target.suffix != Suffix::base || header.target.number > 35)) {
      throw ptx::SyntaxError(header.target_line,
                             fmt::format("there is no {}: {}", target, why_implausible(header.target)));
    }
    const bool ancient = header.target < atlas_.targets().front();
    column_ = ancient ? 0 : atlas_.column(header.target);
    if (ancient)
      report_.notes.push_back(fmt::format("the atlas begins at {}, so {} is judged as that",
                                          to_string(atlas_.targets().front()), target));
    choose_release();
    if (!column_) report_.open.push_back(target_line("the atlas has no such target"));
    if (const std::optional<Version> least = min_ptx(header.target); least && header.version < *least) {
      report_.errors.push_back(
          version_line(fmt::format(".target {} needs .version {}", target, to_string(*least))));
    }
    for (const Target gpu : options_.gpus) usable_.push_back(targets_for(gpu, atlas_));
  }

  void choose_release() {
    const std::optional<std::size_t> wanted =
        options_.toolkit ? atlas_.find_release(*options_.toolkit) : std::nullopt;
    const bool reads = wanted && atlas_.releases()[*wanted].ptx >= header_.version &&
                       min_toolkit(header_.target) <= options_.toolkit;
    release_ = reads ? *wanted : atlas_.release(std::nullopt);
    report_.toolkit = atlas_.releases()[release_].toolkit();
    for (std::size_t i = 0; i <= release_; ++i) offered_ |= atlas_.releases()[i].targets;
  }

  void instruction(const ptx::Instruction& instruction) override {
    ++report_.instructions;
    memory_.instruction(instruction);
    std::optional<std::size_t> known = cache_.find(instruction);
    if (!known) known = learn(instruction);
    Demand& demand = demands_[*known];
    if (demand.reported || demand.lines.empty()) demand.lines.push_back(instruction.line);
    if (demand.cta_group == 0) return;
    if (cta_group_ != 0 && cta_group_ != demand.cta_group) {
      throw ptx::SyntaxError(instruction.line, "one function uses both .cta_group::1 and .cta_group::2");
    }
    cta_group_ = demand.cta_group;
  }

  void variable(const ptx::Variable& variable) override { memory_.variable(variable); }

  void function_begin(std::string_view name, bool is_kernel, std::size_t line) override {
    memory_.function_begin(name, is_kernel, line);
  }

  void function_end() override {
    memory_.function_end();
    cta_group_ = 0;
  }

  void directive(std::string_view name, std::size_t line) override {
    const auto [entry, is_new] = directives_.try_emplace(name);
    if (const DirectiveNeed* const need = is_new ? find_directive_need(name) : nullptr) {
      entry->second = add({std::string(name), std::string(name), support_of(*need, atlas_)}, need);
    }
    if (!entry->second) return;
    Demand& demand = demands_[*entry->second];
    if (demand.lines.empty() || (demand.reported && demand.lines.back() != line))
      demand.lines.push_back(line);
  }

  std::size_t learn(const ptx::Instruction& instruction) {
    const ptx::Match match = matcher_.match(instruction, ptx::Undeclared::kIsMistake);
    Demand demand{
        std::string(instruction.mnemonic),
        text::printable(fmt::to_string(fmt::join(text::split(instruction.text, " \t\r\n"), " ")), 160)};
    if (!is_mistake(match, release_, atlas_)) {
      demand.support = support_of(match.readings, atlas_);
      for (const ptx::Reading& reading : match.readings) demand.doubt = std::max(demand.doubt, reading.doubt);
    } else if (header_.version > atlas_.releases().back().ptx) {
      demand.doubt = fmt::format("the atlas ends at PTX {}, and does not have this",
                                 to_string(atlas_.releases().back().ptx));
      demand.support = support_of(ptx::Reading{.sure = false}, atlas_);
    } else {
      const ptx::Mistake mistake = ptx::diagnose(matcher_, instruction, match, ptx::Undeclared::kIsMistake);
      throw ptx::SyntaxError(
          instruction.line, mistake.problem,
          mistake.nearest.empty() ? "" : "the nearest valid form is " + mistake.nearest[0]);
    }
    const std::size_t group = demand.name.find(".cta_group::");
    if (group != std::string::npos && demand.name.starts_with("tcgen05"))
      demand.cta_group = demand.name[group + 12];
    const std::size_t index = add(std::move(demand));
    cache_.insert(instruction, match.by_value, index);
    return index;
  }

  /// A target that a release has dropped stays legal as a `.target`, and the last release to have it speaks
  /// for it. What is withdrawn later from the lowest target left is withdrawn from it too. What is added
  /// there is added to it if it is a directive that allows the target, and otherwise is not known.
  std::size_t add(Demand demand, const DirectiveNeed* need = nullptr) {
    for (std::size_t i = 0; i <= release_; ++i) {
      const TargetMask targets = atlas_.releases()[i].targets;
      const TargetMask lowest = targets & (~targets + 1);
      const TargetMask dropped = lowest - 1;
      const Support::InRelease& now = demand.support.releases[i];
      const bool had = (demand.accepted & lowest) != 0;
      const bool has = ((now.accepted | now.unknown) & lowest) != 0;
      if (had && !has) demand.accepted &= ~dropped;
      if (!had && has && need != nullptr && need->target == 0) demand.accepted |= dropped;
      if (!had && has && need == nullptr && column_) demand.unknown |= dropped & bit(*column_);
      demand.accepted = (demand.accepted & ~targets) | now.accepted;
      demand.unknown = (demand.unknown & ~targets) | now.unknown;
    }
    demand.reported = refused(demand) || is_open(demand) ||
                      std::any_of(usable_.begin(), usable_.end(),
                                  [&](TargetMask usable) { return blocks(demand, usable); });
    demands_.push_back(std::move(demand));
    return demands_.size() - 1;
  }

  bool is_open(const Demand& demand) const { return column_ && (demand.unknown & bit(*column_)) != 0; }
  bool refused(const Demand& demand) const {
    if (!column_ || is_open(demand)) return false;
    const Version needed = demand.support.min_ptx[*column_];
    return (demand.accepted & bit(*column_)) == 0 ||
           (needed > header_.version && needed > min_ptx(atlas_.targets()[*column_]));
  }
  static bool blocks(const Demand& demand, TargetMask usable) {
    return usable != 0 && ((demand.accepted | demand.unknown) & usable) == 0;
  }
  bool reaches(Target gpu) const {
    return bool(compiles_for(header_.target.renamed(), gpu.renamed().most_capable()));
  }

  PtxLines target_line(std::string reason) const {
    return {{header_.target_line}, ".target " + to_string(header_.target), std::move(reason)};
  }
  PtxLines version_line(std::string reason) const {
    return {{header_.version_line}, ".version " + to_string(header_.version), std::move(reason)};
  }

  std::string needs_target(const Demand& demand) const {
    if (demand.accepted != 0) return "needs " + atlas_.describe(demand.accepted, offered_);
    if (demand.support.ever_accepted() == 0) return "makes ptxas crash, or is refused by every release";
    return "needs CUDA " + atlas_.describe_releases(demand.support);
  }

  std::string why_refused(const Demand& demand) const {
    const TargetMask here = bit(*column_);
    if ((demand.accepted & here) != 0) return "needs .version " + to_string(demand.support.min_ptx[*column_]);
    if ((demand.support.releases[release_].faults & here) != 0)
      return fmt::format("makes ptxas {} crash", to_string(report_.toolkit));
    if ((demand.support.ever_accepted() & here) == 0) return needs_target(demand);
    return fmt::format("needs CUDA {} on {}", atlas_.describe_releases(demand.support, here),
                       to_string(header_.target));
  }

  void list_lines() {
    LineList errors;
    LineList open;
    for (const Demand& demand : demands_) {
      if (refused(demand)) errors.add(demand, why_refused(demand));
      if (is_open(demand))
        open.add(demand,
                 demand.doubt.empty() ? "no ptxas that has it was asked about this target" : demand.doubt);
    }
    errors.append_to(report_.errors);
    open.append_to(report_.open);
  }

  void find_lowest(const Support& all, std::size_t column) {
    const Target target = atlas_.targets()[column];
    report_.min_target = target;
    report_.min_ptx = all.min_ptx[column];
    LineList demands;
    const TargetMask lower = offered_ & (bit(column) - 1);
    for (const Demand& demand : demands_) {
      const bool sets_target = lower != 0 && (demand.accepted & lower) == 0 && demand.unknown == 0;
      const bool sets_version =
          demand.support.min_ptx[column] == all.min_ptx[column] && all.min_ptx[column] > min_ptx(target);
      if (sets_target) demands.add(demand, needs_target(demand));
      if (sets_version && !sets_target)
        demands.add(demand, "needs .version " + to_string(all.min_ptx[column]));
    }
    demands.append_to(report_.demands);
    for (PtxLines& entry : report_.demands) entry.lines.resize(1);
  }

  PtxOnGpu judge_gpu(Target gpu, TargetMask accepted) const {
    PtxOnGpu result{gpu};
    if (!reaches(gpu)) {
      result.blockers.push_back(
          target_line(std::string(compiles_for(header_.target, gpu.most_capable()).why_not().view())));
    }
    if (!reaches(gpu) || !report_.errors.empty()) result.retarget = best_for(gpu, accepted, atlas_);
    const TargetMask usable = targets_for(gpu, atlas_);
    LineList blockers;
    for (const Demand& demand : demands_) {
      if (blocks(demand, usable)) blockers.add(demand, needs_target(demand));
    }
    blockers.append_to(result.blockers);
    return result;
  }

  const atlas::Atlas& atlas_;
  const PtxCheckOptions& options_;
  std::size_t release_ = 0;
  TargetMask offered_ = 0;          ///< By this release or an earlier one.
  std::vector<TargetMask> usable_;  ///< By GPU: the targets that can be compiled for it.
  ptx::ModuleHeader header_;
  std::optional<std::size_t> column_;  ///< Of the declared target.
  ptx::StaticMemoryCounter memory_;
  ptx::Matcher matcher_;
  ptx::ShapeCache cache_;
  std::map<std::string_view, std::optional<std::size_t>> directives_;
  std::vector<Demand> demands_;
  char cta_group_ = 0;
  PtxReport report_;
};

}  // namespace

PtxReport check_ptx(std::string_view text, const atlas::Atlas& atlas, const PtxCheckOptions& options) {
  PtxChecker checker(atlas, options);
  ptx::parse_module(text, checker);
  return checker.finish();
}

}  // namespace gpuatlas::advise
