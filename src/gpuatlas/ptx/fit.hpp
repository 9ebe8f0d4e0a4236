#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include "gpuatlas/ptx/instruction.hpp"
#include "gpuatlas/ptx/variants.hpp"

namespace gpuatlas::ptx {

/// An item that differs from what the catalog's form has in its slot.
struct Departure {
  std::size_t slot = 0;
  std::size_t item = 0;
  Variant variant;
  Variant or_else = {};  ///< It is enough for ptxas to take this one.
};

/// How items lie over slots. It goes by shape: whether ptxas takes the departures is another matter.
struct Fit {
  bool fits = false;
  std::size_t slot = 0;   ///< The one that failed.
  std::size_t item = 0;   ///< The one that failed, or the first that is left over.
  bool by_value = false;  ///< The value of an integer played a part.
  bool untried = false;   ///< It has departures that were never measured together.
  std::vector<Departure> departures = {};
  std::vector<std::size_t> assumed_constants = {};  ///< Slots that want one, and have a name of unknown kind.
};

/// For a special register, `Item::value` says which variant it counts as.
enum class SpecialClass : std::uint8_t { kOther, kThreadIndex, kWord, kWide, kPredicate };

/// Lays the items from `first` on over the slots. None may be `kUndeclared`.
Fit fit_items(std::span<const Slot> slots, std::span<const Item> items, std::size_t first = 0);

}  // namespace gpuatlas::ptx
