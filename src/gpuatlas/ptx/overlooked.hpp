#pragma once

#include <gpuatlas/version.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "gpuatlas/ptx/instruction.hpp"

// ptxas compiles a few kinds of mistake, but not in every form, release or target. An instruction whose only
// fault is one of these gets no verdict.
namespace gpuatlas::ptx {

/// The instruction with one such mistake taken out.
struct Repair {
  std::string mistake;  ///< "a stray .pred"
  std::string mnemonic;
  std::vector<Item> items = {};
  Version until = {};  ///< The last toolkit that may overlook it, if later ones do not.
};

/// `by_value`: the values of its constants played a part in refusing it.
std::vector<Repair> repairs_of(std::string_view mnemonic, const std::vector<Item>& items, bool by_value);

}  // namespace gpuatlas::ptx
