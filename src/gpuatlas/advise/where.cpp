#include "gpuatlas/advise/where.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <map>

#include "gpuatlas/advise/acceptance.hpp"
#include "gpuatlas/advise/directive_needs.hpp"
#include "gpuatlas/atlas/sass_summary.hpp"
#include "gpuatlas/base/text.hpp"
#include "gpuatlas/ptx/mistake.hpp"
#include "gpuatlas/ptx/module.hpp"
#include "gpuatlas/ptx/pasted.hpp"

namespace gpuatlas::advise {
namespace {

using atlas::Support;
using atlas::TargetMask;

constexpr std::size_t kLongestQuery = std::size_t{1} << 20;

/// Forms with one answer.
struct Alike {
  Support support;
  std::size_t forms = 0;
  ptx::Spelling example;
};

/// One question, as it is being answered.
class Inquiry : public ptx::Listener {
 public:
  Inquiry(ptx::Matcher& matcher, const atlas::Atlas& atlas, const WhereOptions& options,
          ptx::Undeclared undeclared)
      : matcher_(matcher), atlas_(atlas), release_(atlas.release(options.toolkit)), undeclared_(undeclared) {
    result_.toolkit = atlas.releases()[release_].toolkit();
    result_.on = options.on;
    for (const Target target : atlas.targets_in(atlas.releases()[release_].targets))
      result_.offered.push_back(target);
    for (const atlas::Release& release : atlas.releases()) result_.all_toolkits.push_back(release.toolkit());
  }

  WhereResult answer(const std::string& text, bool may_be_bare) {
    result_.query = text;
    may_be_bare_ = may_be_bare;
    try {
      ptx::parse_fragment(text, *this);
      if (count_ == 0) result_.problem = "the text holds no instruction";
    } catch (const ptx::SyntaxError& error) {
      if (result_.problem.empty()) refuse_syntax(text, error);
    }
    // A user's result may hold what the catalog lacks.
    if (std::optional<Support> probed = result_.problem.empty() ? std::nullopt : atlas_.find(text);
        probed && probed->ever_accepted() != 0) {
      support_ = std::move(probed);
      result_.kind = WhereResult::kInstruction;
      result_.problem.clear();
      result_.nearest.clear();
    }
    if (result_.problem.empty()) {
      summarise();
    } else {
      result_.kind = WhereResult::kMalformed;
    }
    return std::move(result_);
  }

 private:
  void instruction(const ptx::Instruction& instruction) override {
    if (!result_.problem.empty()) return;
    const std::string_view after(instruction.text.data() + instruction.text.size());
    if (++count_ == 1 && may_be_bare_ && instruction.items.empty() && !after.starts_with(';'))
      return look_up_bare(instruction);
    result_.kind = WhereResult::kInstruction;
    const ptx::Match match = matcher_.match(instruction, undeclared_);
    if (is_mistake(match, release_, atlas_))
      return refuse(ptx::diagnose(matcher_, instruction, match, undeclared_));
    if (match.overlooked) {
      ptx::Mistake mistake = ptx::diagnose(matcher_, instruction, match, undeclared_);
      note(mistake.problem);
      result_.nearest = std::move(mistake.nearest);
    }
    alike_.clear();
    for (const ptx::Reading& reading : match.readings) {
      Support support = support_of(reading, atlas_);
      if (!reading.sure || support.releases[release_].unknown != 0) note(reading.doubt);
      add(reading.spelling, std::move(support));
    }
    if (count_ == 1) result_.form = match.readings[0].spelling.form();
    if (match.readings.size() == 1) {
      for (const std::string& assumption : match.readings[0].assumptions) note(assumption);
    }
    require(any_of_them());
    if (count_ > 1) alike_.clear();
  }

  void directive(std::string_view name, std::size_t /*line*/) override {
    if (const DirectiveNeed* const need = find_directive_need(name)) require(support_of(*need, atlas_));
  }

  void note(const std::string& sentence) {
    if (!sentence.empty() && std::count(result_.notes.begin(), result_.notes.end(), sentence) == 0)
      result_.notes.push_back(sentence);
  }

  void require(const Support& support) {
    if (support_) *support_ &= support;
    if (!support_) support_ = support;
  }

  void refuse(ptx::Mistake mistake) {
    result_.problem = std::move(mistake.problem);
    result_.nearest = std::move(mistake.nearest);
  }

  void refuse_syntax(std::string_view text, const ptx::SyntaxError& error) {
    result_.problem = error.what();
    const std::vector<std::string_view> words = text::split(text, " \t\r\n;{[%");
    for (const std::string_view word : std::span(words).first(std::min<std::size_t>(words.size(), 3))) {
      for (const ptx::Spelling& open : matcher_.spellings(word)) {
        const std::vector<ptx::Spelling> all = open.completions(false);
        if (!all.empty() && result_.nearest.size() < 3) result_.nearest.push_back(all[0].form());
      }
    }
  }

  /// Returns its place in `alike_`.
  std::size_t add(const ptx::Spelling& spelling, Support support) {
    const auto place =
        static_cast<std::size_t>(std::ranges::find(alike_, support, &Alike::support) - alike_.begin());
    if (place == alike_.size()) alike_.push_back({std::move(support), 0, spelling});
    ++alike_[place].forms;
    return place;
  }

  Support any_of_them() const {
    Support support = alike_.front().support;
    for (const Alike& other : alike_) widen(support, other.support);
    return support;
  }

  bool add_forms(std::span<const ptx::Rule* const> rules, std::span<const std::string_view> words,
                 ptx::MnemonicSearch search) {
    search.ignore_case = true;
    std::map<std::string_view, std::size_t> places;  // By profile.
    for (const ptx::MnemonicMatch& match : ptx::match_mnemonic(rules, words, search)) {
      for (const ptx::Spelling& spelling : match.spelling.completions(true)) {
        const std::string form = spelling.form();
        const std::string_view profile = atlas_.profile(form);
        if (const auto known = places.find(profile); known != places.end() && !profile.empty()) {
          ++alike_[known->second].forms;
          continue;
        }
        std::optional<Support> probed = atlas_.find(form);
        places[profile] =
            add(spelling, probed ? std::move(*probed)
                                 : support_of(ptx::Reading{spelling, spelling.witnesses()}, atlas_));
      }
    }
    return !alike_.empty();
  }

  void look_up_bare(const ptx::Instruction& instruction) {
    using Search = ptx::MnemonicSearch;
    const std::vector<std::string_view> words = text::split(instruction.mnemonic, ".");
    const std::string opcode = text::lower(words[0]);
    const std::span<const ptx::Rule* const> rules = matcher_.rules(opcode);
    // `bra` is whole; but `barrier.sync.` and `fence.proxy` only begin mnemonics.
    result_.kind = !instruction.mnemonic.ends_with('.') && add_forms(rules, words, {})
                       ? WhereResult::kMnemonic
                       : WhereResult::kPrefix;
    if (alike_.empty() && !add_forms(rules, words, {.mode = Search::kPrefix})) {
      for (const std::string& word : words.size() == 1 ? matcher_.first_words() : std::vector{opcode}) {
        const bool cut_short = ptx::modifier_class(words.back()) != ptx::ModifierClass::kType;
        if (cut_short && word.starts_with(opcode))
          add_forms(matcher_.rules(word), words, {.mode = Search::kPrefix, .partial_word = true});
      }
    }
    if (alike_.empty()) {
      ptx::Mistake mistake = ptx::diagnose(matcher_, instruction, {}, undeclared_);
      const bool typed = std::any_of(words.begin(), words.end(), [](std::string_view word) {
        return ptx::modifier_class(word) == ptx::ModifierClass::kType;
      });
      if ((typed && !mistake.far) || !add_forms(rules, words, {.mode = Search::kSome}))
        return refuse(std::move(mistake));
      note(fmt::format(
          "no mnemonic is or begins with this; these are the forms of {} that have all of its modifiers",
          opcode));
    }
    result_.form = alike_[0].example.form();
    require(any_of_them());
  }

  std::vector<Version> toolkits(const Support& support, TargetMask among = ~TargetMask{0}) const {
    std::vector<Version> versions;
    for (std::size_t i = 0; i < support.releases.size(); ++i) {
      if ((support.releases[i].accepted & among) != 0) versions.push_back(atlas_.releases()[i].toolkit());
    }
    return versions;
  }

  void summarise() {
    const Support::InRelease now = support_->releases[release_];
    const TargetMask ever = support_->ever_accepted();
    result_.accepted = atlas_.targets_in(now.accepted);
    result_.possible = atlas_.targets_in(now.unknown);
    result_.faults = atlas_.targets_in(now.faults);
    result_.elsewhere = atlas_.describe(ever, atlas_.offered(*support_));
    result_.retired = atlas_.targets_in(ever & ~atlas_.releases()[release_].targets);
    std::erase_if(result_.retired, [&](Target target) {
      return std::any_of(result_.accepted.begin(), result_.accepted.end(),
                         [&](Target other) { return other.renamed() == target.renamed(); });
    });
    result_.min_ptx_first = lowest_ptx(*support_, now.accepted & (~now.accepted + 1));
    result_.min_ptx = lowest_ptx(*support_, now.accepted != 0 ? now.accepted : ever);
    result_.toolkits = toolkits(*support_);
    result_.answer = now.accepted != 0 ? Answer::yes : now.unknown != 0 ? Answer::unknown : Answer::no;
    if (now.unknown != 0 && result_.notes.empty()) note("this ptxas was not asked about it on every target");
    group();
    if (result_.on) judge_gpu(*result_.on, now);
    if (count_ == 1 && (result_.kind == WhereResult::kInstruction || result_.forms == 1)) add_machine_code();
  }

  void add_machine_code() {
    std::vector<MachineCode>& list = result_.machine_code;
    const atlas::SassSummary& summary = atlas::SassSummary::shipped();
    for (const Target target : summary.targets()) {
      const std::optional<atlas::SassBrief> brief = summary.find(result_.form, target);
      if (!brief || !std::binary_search(result_.accepted.begin(), result_.accepted.end(), target)) continue;
      auto same = std::find_if(list.begin(), list.end(),
                               [&](const MachineCode& code) { return code.text == brief->text(); });
      if (same == list.end()) same = list.insert(same, {{}, brief->text(), is_emulated(brief->lowering)});
      same->targets.push_back(target);
    }
  }

  void group() {
    std::vector<FormGroup>& groups = result_.groups;
    for (const Alike& alike : alike_) {
      result_.forms += alike.forms;
      const TargetMask accepted = alike.support.releases[release_].accepted;
      if (accepted == 0 && result_.kind == WhereResult::kInstruction) continue;
      const FormGroup group{atlas_.targets_in(accepted), lowest_ptx(alike.support, accepted),
                            toolkits(alike.support), alike.forms, alike.example.form()};
      const auto same = std::find_if(groups.begin(), groups.end(), [&](const FormGroup& other) {
        return other.accepted == group.accepted && other.min_ptx == group.min_ptx;
      });
      same == groups.end() ? groups.push_back(group) : void(same->forms += group.forms);
    }
    std::stable_sort(groups.begin(), groups.end(), [](const FormGroup& a, const FormGroup& b) {
      return std::pair(b.accepted.size(), a.min_ptx) < std::pair(a.accepted.size(), b.min_ptx);
    });
    if (groups.size() == 1) groups.clear();
    if (!groups.empty() && result_.kind == WhereResult::kInstruction)
      note("the answer depends on what the operands are");
  }

  void judge_gpu(Target gpu, const Support::InRelease& now) {
    // A GPU that a release has runs only what its own targets accept; a later one runs earlier PTX.
    TargetMask own = 0;
    for (std::size_t i = 0; i < atlas_.targets().size(); ++i) {
      if (atlas_.targets()[i].renamed().base() == gpu.renamed().base()) own |= atlas::bit(i);
    }
    const TargetMask usable = own != 0 ? own : targets_for(gpu, atlas_);
    result_.toolkits_on = toolkits(*support_, usable);
    result_.compile_for = best_for(gpu, now.accepted & usable, atlas_);
    const bool unlisted = own == 0 && gpu.is_nvidia();
    if (unlisted)
      note(fmt::format("the atlas has no {}, so it knows only what that inherits", to_string(gpu.base())));
    if (!result_.compile_for) {
      result_.answer = (now.unknown & usable) != 0 || unlisted ? Answer::unknown : Answer::no;
      return;
    }
    result_.min_ptx_on = lowest_ptx(*support_, atlas::bit(*atlas_.column(*result_.compile_for)));
    const bool always =
        result_.kind != WhereResult::kInstruction ||
        std::all_of(result_.groups.begin(), result_.groups.end(), [&](const FormGroup& group) {
          return std::any_of(group.accepted.begin(), group.accepted.end(), [&](Target target) {
            return (usable & atlas::bit(*atlas_.column(target))) != 0;
          });
        });
    result_.answer = always ? Answer::yes : Answer::unknown;
  }

  ptx::Matcher& matcher_;
  const atlas::Atlas& atlas_;
  std::size_t release_;
  ptx::Undeclared undeclared_;
  bool may_be_bare_ = false;
  std::size_t count_ = 0;
  std::optional<Support> support_;  ///< Of every statement so far.
  std::vector<Alike> alike_;
  WhereResult result_;
};

}  // namespace

struct Locator::State {
  const atlas::Atlas& atlas;
  ptx::Matcher matcher = {};
};

Locator::Locator(const atlas::Atlas& atlas) : state_(std::make_unique<State>(State{atlas})) {}
Locator::~Locator() = default;

WhereResult Locator::where(std::string_view text, const WhereOptions& options) {
  if (text.size() > kLongestQuery)
    throw BadInput("the instruction is longer than 1 MiB", "for a whole file, use `gpuatlas check`");
  const std::string ptx = ptx::pasted_ptx(text);
  if (ptx.empty())
    throw BadInput("there is no instruction",
                   "give one (`add.f32 %f1, %f2, %f3`), a mnemonic or its start (`wgmma`)");
  return Inquiry(state_->matcher, state_->atlas, options, ptx::Undeclared::kIsAnything).answer(ptx, true);
}

WhereResult Locator::where_exactly(std::string_view text, const WhereOptions& options) {
  return Inquiry(state_->matcher, state_->atlas, options, ptx::Undeclared::kIsContext)
      .answer(std::string(text), false);
}

}  // namespace gpuatlas::advise
