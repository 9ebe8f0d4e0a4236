#include "gpuatlas/probe/engine.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <numeric>
#include <optional>
#include <unordered_map>

#include "gpuatlas/base/error.hpp"
#include "gpuatlas/base/text.hpp"
#include "gpuatlas/os/parallel.hpp"
#include "gpuatlas/probe/module.hpp"
#include "gpuatlas/probe/syntax_errors.hpp"

namespace gpuatlas::probe {
namespace {

using toolkit::Compilation;
using toolkit::Diagnostic;
using Members = std::vector<std::size_t>;

void append(std::string& message, std::string_view more) {
  if (!text::contains(message, more)) message.append(message.empty() ? "" : "; ").append(more);
}

/// The line that a message names in its prose, as in "uses 32-bit address on line '6'".
std::size_t line_in_prose(std::string_view message) {
  constexpr std::string_view marker = "on line '";
  const std::size_t at = message.find(marker);
  if (at == std::string_view::npos) return 0;
  message.remove_prefix(at + marker.size());
  return static_cast<std::size_t>(text::to_integer(message.substr(0, message.find('\''))).value_or(0));
}

class Engine {
 public:
  Engine(const toolkit::Ptxas& ptxas, std::span<const Statement> statements,
         std::span<const Question> questions, const EngineOptions& options)
      : ptxas_(ptxas), statements_(statements), questions_(questions), options_(options) {
    replies_.by_question.assign(questions.size(), std::vector<Reply>(statements.size()));
    intern("");
    for (const Question& question : questions) total_ += question.statements.size();
  }

  Replies run() {
    const std::vector<Batch> batches = plan();
    os::parallel_for(batches.size(), options_.jobs,
                     [&](std::size_t i) { settle(batches[i].question, batches[i].members); });
    return std::move(replies_);
  }

 private:
  struct Batch {
    std::size_t question;
    Members members;
  };

  /// Cuts each question into equal batches, enough of them to keep every core busy.
  std::vector<Batch> plan() {
    constexpr std::size_t kWorthAProcess = 100;
    const std::size_t jobs = options_.jobs != 0 ? options_.jobs : os::core_count();
    const std::size_t most = std::min(options_.batch, std::max(kWorthAProcess, (total_ + jobs - 1) / jobs));
    std::vector<Batch> batches;
    for (std::size_t question = 0; question < questions_.size(); ++question) {
      Members plain;
      for (const std::size_t index : questions_[question].statements) {
        const Statement& statement = statements_[index];
        if (statement.company == Statement::kNone) {
          record(question, index, Reply::kRejected, statement.refusal);
        } else if (statement.company == Statement::kOwnRun) {
          batches.push_back({question, {index}});
        } else {
          plain.push_back(index);
        }
      }
      // Runs that start together start at different places, and so meet different syntax errors.
      if (questions_.size() <= jobs)
        std::rotate(plain.begin(), plain.begin() + plain.size() * question / questions_.size(), plain.end());
      const std::size_t parts = (plain.size() + most - 1) / most;
      for (std::size_t part = 0; part < parts; ++part) {
        batches.push_back({question, Members(plain.begin() + plain.size() * part / parts,
                                             plain.begin() + plain.size() * (part + 1) / parts)});
      }
    }
    return batches;
  }

  /// Runs ptxas until every member has a reply. Only a run that succeeds accepts anything: errors come in
  /// stages, so a line without one may still fail.
  void settle(std::size_t question, Members members) {
    for (drop_unparsable(question, members); !members.empty(); drop_unparsable(question, members)) {
      const Module module = write(question, members);
      const Compilation run = toolkit::compile(ptxas_, module.text, questions_[question].target,
                                               options_.stage, time_limit(members.size()));
      if (members.size() == 1) return settle_alone(question, members[0], run);

      const Reading reading = read(run, module, members);
      if (run.ok) return accept(question, members, reading);
      if (!run.fault.empty() && reading.last_error) {
        members = settle_up_to_crash(question, members, *reading.last_error);
        continue;
      }
      if (reading.said.empty() && reading.suspects.empty()) return bisect(question, members);
      for (const auto& [member, message] : reading.said)
        record(question, members[member], Reply::kRejected, message);
      for (const std::size_t member : reading.said.empty() ? reading.suspects : Members{}) {
        if (!replied(question, members[member])) settle(question, {members[member]});
      }
      // What ptxas has not read yet goes first, so that the next syntax error is met early.
      std::rotate(members.begin(), members.begin() + static_cast<std::ptrdiff_t>(reading.stopped_at),
                  members.end());
      std::erase_if(members, [&](std::size_t index) { return replied(question, index); });
    }
  }

  /// What a run says of its members, by their place in it.
  struct Reading {
    std::map<std::size_t, std::string> said;  ///< Errors, or the advisories of a good run.
    Members suspects;                         ///< Named, but not surely the cause.
    std::size_t stopped_at = 0;               ///< By a syntax error.
    std::optional<std::size_t> last_error;
  };

  Reading read(const Compilation& run, const Module& module, const Members& members) {
    Reading reading;
    for (const Diagnostic& diagnostic : run.diagnostics) {
      const std::size_t line = diagnostic.line != 0 ? diagnostic.line : line_in_prose(diagnostic.text);
      if (line >= module.lines.size() || module.lines[line].role == Module::Line::kFrame) continue;
      const auto [role, member] = module.lines[line];
      const bool error = diagnostic.severity != Diagnostic::kAdvisory;
      const bool its_own = role == Module::Line::kStatement || SyntaxErrors::is_one(diagnostic.text);
      if (error && diagnostic.line != 0) reading.last_error = member;
      if (its_own && (run.ok || (run.fault.empty() && diagnostic.line != 0 && error))) {
        append(reading.said[member], without_line(diagnostic.text));
        if (note_syntax_error(members[member], diagnostic)) reading.stopped_at = member;
      } else if (diagnostic.line == 0 || error) {
        reading.suspects.push_back(member);
      }
    }
    return reading;
  }

  void accept(std::size_t question, const Members& members, const Reading& reading) {
    for (std::size_t i = 0; i < members.size(); ++i) {
      const auto said = reading.said.find(i);
      const std::string advisory = said == reading.said.end() ? "" : said->second;
      // ptxas judges only the last address that is too short, so a 16-bit one hides a 32-bit one's error.
      const bool may_be_hidden =
          options_.stage != toolkit::Stage::kParse && text::contains(advisory, "uses 32-bit address");
      may_be_hidden ? settle(question, {members[i]})
                    : record(question, members[i], Reply::kAccepted, advisory);
    }
  }

  /// A crash is at the last error or soon after it. Returns the members after that.
  Members settle_up_to_crash(std::size_t question, const Members& members, std::size_t last_error) {
    constexpr std::size_t kSoon = 4;
    const auto at = members.begin() + static_cast<std::ptrdiff_t>(last_error);
    const auto rest = at + static_cast<std::ptrdiff_t>(std::min(kSoon + 1, members.size() - last_error));
    settle(question, {members.begin(), at});
    settle(question, {*at});
    settle(question, {at + 1, rest});
    return {rest, members.end()};
  }

  void bisect(std::size_t question, const Members& members) {
    const auto middle = members.begin() + static_cast<std::ptrdiff_t>(members.size() / 2);
    settle(question, {members.begin(), middle});
    settle(question, {middle, members.end()});
  }

  /// With one statement in the module, all that ptxas says is about it.
  void settle_alone(std::size_t question, std::size_t index, const Compilation& run) {
    if (!run.fault.empty()) return record(question, index, Reply::kFault, run.fault);
    std::string message;
    for (const Diagnostic& diagnostic : run.diagnostics) {
      const bool located = diagnostic.line != 0 || line_in_prose(diagnostic.text) != 0;
      const bool advisory = diagnostic.severity == Diagnostic::kAdvisory;
      if (run.ok ? located : !advisory || (diagnostic.line == 0 && located))
        append(message, without_line(diagnostic.text));
      note_syntax_error(index, diagnostic);
    }
    record(question, index, run.ok ? Reply::kAccepted : Reply::kRejected, message);
  }

  /// A line of our module means nothing to the user.
  static std::string without_line(std::string message) {
    const std::string phrase = fmt::format(" on line '{}'", line_in_prose(message));
    if (const std::size_t at = message.find(phrase); at != std::string::npos)
      message.erase(at, phrase.size());
    return message;
  }

  bool note_syntax_error(std::size_t index, const Diagnostic& diagnostic) {
    // One with no line is in what ptxas expands the statement to, which other forms and targets do not share.
    if (options_.batch == 1 || diagnostic.line == 0 || !SyntaxErrors::is_one(diagnostic.text)) return false;
    const std::lock_guard lock(mutex_);
    syntax_errors_.learn(statements_[index], diagnostic.text);
    return true;
  }

  void drop_unparsable(std::size_t question, Members& members) {
    const std::lock_guard lock(mutex_);
    std::erase_if(members, [&](std::size_t index) {
      const std::string* const message = syntax_errors_.find(statements_[index]);
      if (message != nullptr) record(question, index, Reply::kRejected, *message);
      return message != nullptr;
    });
  }

  Module write(std::size_t question, const Members& members) const {
    const Question& asked = questions_[question];
    return write_module(statements_, members, asked.target, asked.ptx == Version{} ? ptxas_.ptx : asked.ptx);
  }

  /// A batch that runs out of time is only split, so its limit can be tight, which finds a hang sooner.
  std::chrono::milliseconds time_limit(std::size_t members) const {
    return members == 1 ? options_.time_limit : options_.time_limit * static_cast<int>(300 + members) / 2000;
  }

  bool replied(std::size_t question, std::size_t index) const {
    return replies_.by_question[question][index].kind != Reply::kNotAsked;
  }

  void record(std::size_t question, std::size_t index, Reply::Kind kind, const std::string& message) {
    const std::lock_guard lock(mutex_);
    replies_.by_question[question][index] = {kind, intern(message)};
    if (options_.progress) options_.progress(++done_, total_);
  }

  std::uint32_t intern(const std::string& message) {
    const auto [entry, added] = numbers_.try_emplace(message, static_cast<std::uint32_t>(numbers_.size()));
    if (added) replies_.messages.push_back(message);
    return entry->second;
  }

  const toolkit::Ptxas& ptxas_;
  std::span<const Statement> statements_;
  std::span<const Question> questions_;
  const EngineOptions& options_;

  std::recursive_mutex mutex_;
  Replies replies_;
  std::unordered_map<std::string, std::uint32_t> numbers_;
  SyntaxErrors syntax_errors_;
  std::size_t done_ = 0;
  std::size_t total_ = 0;
};

}  // namespace

Replies ask(const toolkit::Ptxas& ptxas, std::span<const Statement> statements,
            std::span<const Question> questions, const EngineOptions& options) {
  return Engine(ptxas, statements, questions, options).run();
}

Replies ask(const toolkit::Ptxas& ptxas, std::span<const std::string> forms, std::span<const Target> targets,
            const EngineOptions& options) {
  std::vector<Statement> statements(forms.size());
  std::transform(forms.begin(), forms.end(), statements.begin(), prepare);
  return ask(ptxas, statements, every_statement_on(targets, forms.size()), options);
}

std::vector<Question> every_statement_on(std::span<const Target> targets, std::size_t count) {
  Members all(count);
  std::iota(all.begin(), all.end(), std::size_t{0});
  std::vector<Question> questions(targets.size());
  std::transform(targets.begin(), targets.end(), questions.begin(), [&](Target t) {
    return Question{t, all};
  });
  return questions;
}

}  // namespace gpuatlas::probe
