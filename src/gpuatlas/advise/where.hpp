#pragma once

#include <cstddef>
#include <cstdint>
#include <gpuatlas/compatibility.hpp>
#include <gpuatlas/target.hpp>
#include <gpuatlas/version.hpp>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gpuatlas::atlas {
class Atlas;
}

namespace gpuatlas::advise {

struct WhereOptions {
  /// Default: the newest release in the atlas.
  std::optional<Version> toolkit;
  /// A GPU's target.
  std::optional<Target> on;
};

/// Forms that the same targets accept.
struct FormGroup {
  std::vector<Target> accepted;
  std::optional<Version> min_ptx;
  std::vector<Version> toolkits;  ///< The releases that take them on some target.
  std::size_t forms = 0;
  std::string example;
};

/// What a form becomes on some targets.
struct MachineCode {
  std::vector<Target> targets;
  std::string text;  ///< "native: FFMA"
  bool emulated = false;
};

struct WhereResult {
  enum Kind : std::uint8_t {
    kInstruction,  ///< A whole instruction, well formed for some release.
    kMnemonic,     ///< No operands were given. The answer is for any of its forms.
    kPrefix,       ///< The start of some mnemonics. The answer is for any of their forms.
    kMalformed,    ///< See `problem` and `nearest`.
  };

  std::string query;
  Kind kind = kMalformed;
  /// For `WhereOptions::on`, or else for any target.
  Answer answer = Answer::no;
  Version toolkit;  ///< The release that the targets below are for.

  std::vector<Target> offered;        ///< Every target of that release.
  std::vector<Version> all_toolkits;  ///< Every release of the atlas.

  std::vector<Target> accepted;
  /// Accepted if an operand is right, which the atlas cannot tell; `notes` says which.
  std::vector<Target> possible;
  std::vector<Target> faults;   ///< ptxas crashes on it.
  std::vector<Target> retired;  ///< Targets that only other releases have, and take it on.
  std::string elsewhere;        ///< The targets on which any release takes it, as ranges.
  std::optional<Version> min_ptx;
  std::optional<Version> min_ptx_first;  ///< On the first of `accepted`, where it may be higher.
  std::vector<Version> toolkits;         ///< The releases that take it on some target, oldest first.
  std::size_t forms = 0;
  std::vector<FormGroup> groups;  ///< If its forms differ. The most widely accepted first.
  std::string form;               ///< The catalog's spelling of it, or of its first form.

  std::vector<MachineCode> machine_code;  ///< Of `form`, if that is what was asked about.

  std::optional<Target> on;
  std::optional<Target> compile_for;  ///< The most portable target that has it and runs on `on`.
  std::optional<Version> min_ptx_on;  ///< With that target.
  std::vector<Version> toolkits_on;   ///< The releases that have such a target.

  std::string problem;
  std::vector<std::string> nearest;
  std::vector<std::string> notes;
};

/// Answers `where`, keeping what it has read of the catalog between questions. For one thread.
class Locator {
 public:
  explicit Locator(const atlas::Atlas& atlas);
  Locator(const Locator&) = delete;
  Locator& operator=(const Locator&) = delete;
  ~Locator();

  /// A whole instruction, a bare mnemonic or a prefix. A mistake in it is an answer, `kMalformed`.
  /// Throws `BadInput` for blank text, and `CannotTell` for a toolkit that the atlas lacks.
  WhereResult where(std::string_view text, const WhereOptions& options = {});

  /// The same, but the text must be a whole instruction, as ptxas would see it in a `--forms` file: missing
  /// operands and undeclared names are mistakes.
  WhereResult where_exactly(std::string_view text, const WhereOptions& options = {});

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace gpuatlas::advise
