#pragma once

#include <cstddef>
#include <deque>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "gpuatlas/ptx/fit.hpp"
#include "gpuatlas/ptx/grammar.hpp"
#include "gpuatlas/ptx/spelling.hpp"

namespace gpuatlas::ptx {

/// One way in which an instruction is a spelling of the catalog.
struct Reading {
  Spelling spelling;
  std::vector<std::string> witnesses = {};    ///< It is accepted where all of these forms are,
  std::vector<Outcome> bounds = {};           ///< and within these.
  bool faults = false;                        ///< There ptxas crashes instead.
  bool sure = true;                           ///< Or else it is known only to fail everywhere else.
  std::string doubt = {};                     ///< Why it is not sure, or why a bound is not.
  std::vector<std::string> assumptions = {};  ///< What names of unknown kind were taken for.

  void cast_doubt(std::string why) {
    sure = false;
    doubt = std::move(why);
  }
};

/// The operand that the closest spellings could not place.
struct Misfit {
  std::size_t item = 0;  ///< May be one past the last.
  std::vector<std::string> wanted;
  bool by_shape = true;  ///< Or else every operand had the right shape, and ptxas refuses this one's kind.
  std::vector<Spelling> spellings;
};

struct Match {
  std::vector<Reading> readings;  ///< None if it is malformed.
  std::optional<Misfit> misfit;   ///< If so, and the mnemonic is right.
  std::string unknown_name;       ///< If so because of this name.
  /// Integers other than 0 and 1 were told apart by more than their sign.
  bool by_value = false;
  /// It is malformed in a way that ptxas may overlook, and no reading is sure.
  bool overlooked = false;
};

/// What a name with no declaration is, unless it is a special register.
enum class Undeclared : std::uint8_t {
  kIsMistake,
  kIsContext,   ///< One of data/catalog/context.txt, or else a mistake.
  kIsAnything,  ///< One of those, or else whatever the instruction wants there.
};

/// Finds an instruction in the catalog, reading an opcode's rules when it is first asked about.
class Matcher {
 public:
  Matcher();

  Match match(const Instruction& instruction, Undeclared undeclared);
  /// The same, taking the operands for those of these spellings, and overlooking nothing.
  Match match(std::span<const Spelling> mnemonics, const Instruction& instruction, Undeclared undeclared);

  /// The rules whose opcode may begin with this word.
  std::span<const Rule* const> rules(std::string_view first_word);
  /// The spellings of a whole mnemonic, their operands left open.
  std::span<const Spelling> spellings(std::string_view mnemonic);
  /// The first word of every opcode.
  std::vector<std::string> first_words() const { return index_.first_words(); }
  /// `%laneid`, `%tid.x`.
  const std::vector<std::string>& special_registers();

 private:
  struct Special {
    SpecialClass kind = SpecialClass::kOther;
    std::vector<std::string> witnesses;
  };

  const std::optional<Special>& special(const Item& item);
  /// Settles what an undeclared name is. False if it is a mistake.
  bool resolve(Item& item, const Instruction& instruction, Undeclared undeclared);
  void read_repairs(Instruction instruction, Undeclared undeclared, Match& malformed);
  bool looks_special(const Item& item, const Instruction& instruction);

  RuleIndex index_;
  std::deque<Rule> rules_;
  std::map<std::string, std::vector<const Rule*>, std::less<>> by_word_;
  std::map<std::string, std::vector<Spelling>, std::less<>> by_mnemonic_;
  std::map<std::string, std::optional<Special>, std::less<>> specials_;
  std::vector<std::string> special_names_;
};

}  // namespace gpuatlas::ptx
