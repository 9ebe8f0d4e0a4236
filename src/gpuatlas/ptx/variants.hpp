#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <gpuatlas/target.hpp>
#include <gpuatlas/version.hpp>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "gpuatlas/ptx/slots.hpp"

// A catalog form has one kind of operand in each place, and real code has others: a constant, a variable, a
// wider register. What ptxas makes of each such variant is measured, and kept in data/atlas/operands.txt.
namespace gpuatlas::ptx {

/// A word of that file: a register's type (`u32`), `zero`, `shared`, `shared+4`, `{x}`.
using Variant = std::string;

namespace variant {
inline constexpr std::string_view kZero = "zero";
inline constexpr std::string_view kOne = "one";
inline constexpr std::string_view kNegative = "negative";
inline constexpr std::string_view kLarge = "large";
inline constexpr std::string_view kSingle = "single";
inline constexpr std::string_view kDouble = "double";
inline constexpr std::string_view kSink = "_";
inline constexpr std::string_view kNot = "!x";
inline constexpr std::string_view kMinus = "-x";
inline constexpr std::string_view kOffset = "x+4";  ///< In an address.
inline constexpr std::string_view kBraced = "{x}";  ///< Braces round a scalar.
inline constexpr std::string_view kBare = "bare";   ///< One name for a vector.
inline constexpr std::string_view kBareSink = "bare_";
// Two plain mistakes, which ptxas does not always notice.
inline constexpr std::string_view kTooMany = "{x,x}";  ///< A longer vector where one value belongs.
inline constexpr std::string_view kTooFew = "scalar";  ///< One value where a longer vector belongs.
inline constexpr std::string_view kThreadIndex = "%tid";
inline constexpr std::string_view kSpecial = "%laneid";
inline constexpr std::string_view kWideSpecial = "%clock64";
inline constexpr std::string_view kGridId = "%gridid";  ///< It has 64 bits, and may be read as fewer.
inline constexpr std::string_view kPredicateSpecial = "%is_explicit_cluster";

/// A variable or function. Empty if none of that kind is ever measured.
std::string_view of_symbol(Kind kind);
/// `u32+4`, `shared+4`.
Variant with_offset(std::string_view variant);
/// Among untyped registers in a vector: as the first element, or as a later one.
Variant among_registers(std::string_view variant, bool first);
}  // namespace variant

/// One variant of a slot, for ptxas to judge.
struct Trial {
  Variant variant;
  std::string text;          ///< In place of the slot, in a pattern.
  std::string declarations;  ///< Of the registers in it.
};

/// Those that the syntax allows there.
std::vector<Trial> trials(const Slot& slot);

/// The slots of one operand.
std::span<const Slot> operand_slots(std::span<const Slot> slots, std::size_t operand);

/// The key under which an operand is measured. Forms in which ptxas checks it alike share the key: for an
/// address they have the same opcode and state spaces, and otherwise the same opcode and types.
std::string operand_key(std::string_view opcode, std::string_view mnemonic, std::span<const Slot> slots,
                        std::size_t operand);

/// What ptxas does with a variant, where it takes the form itself.
struct Outcome {
  enum Kind : std::uint8_t { kRejected, kAccepted, kFault };
  Kind kind = kRejected;
  // Bounds on `kAccepted`:
  std::vector<Version> refused_by = {};  ///< Toolkits.
  int lowest_target = 0;                 ///< 90 for sm_90.
  int highest_target = 0;                ///< 0 for no bound.
  Version min_ptx = {};
  /// In this toolkit and those before it, ptxas did otherwise in another form or on another target.
  Version unsure_to = {};

  bool bounded() const {
    return !refused_by.empty() || lowest_target + highest_target > 0 || min_ptx != Version{};
  }
  bool allows(Target target) const {
    return target.number >= lowest_target && (highest_target == 0 || target.number <= highest_target);
  }
  /// `ptx` is the toolkit's newest.
  bool allows(Version toolkit, Version ptx) const {
    return ptx >= min_ptx && std::find(refused_by.begin(), refused_by.end(), toolkit) == refused_by.end();
  }
};

/// data/atlas/operands.txt, read in place.
class VariantTable {
 public:
  explicit VariantTable(std::string_view text);
  static const VariantTable& shipped();

  /// The releases that were measured, as the file names them.
  std::string_view releases() const { return releases_; }
  /// A later release is taken to do as this one does.
  Version newest_release() const;

  /// For each slot of the key, the words of its variants that are not rejected.
  std::optional<std::vector<std::string_view>> find(std::string_view key) const;

  /// Stands for the samples that the key was measured on. Empty if it was not.
  std::string_view mark(std::string_view key) const;

  static Outcome outcome(std::string_view words, std::string_view variant);
  /// The word that `outcome` reads; empty for a rejection.
  static std::string word(std::string_view variant, const Outcome& outcome);

  struct Entry {
    std::string key;
    std::string mark;
    std::vector<std::string> slots = {};
  };
  static std::string write(std::string_view releases, std::span<const Entry> entries);

 private:
  std::optional<std::string_view> look_up(std::string_view key) const;

  std::string_view releases_;
  std::string_view lines_;
};

}  // namespace gpuatlas::ptx
