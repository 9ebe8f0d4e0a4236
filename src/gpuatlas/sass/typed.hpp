#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "gpuatlas/ptx/catalog.hpp"

// Instructions that a person typed, which have no operand pattern of the catalog.
namespace gpuatlas::sass {

/// The forms meant by a whole instruction, a mnemonic (its first form) or the start of one (all its forms).
/// An instruction whose operands have names of their own (`d, a, b` or `%0, %1`) is the catalog's form of it.
/// Throws `BadInput`, with the nearest valid forms, for blank text or a word that begins no mnemonic.
std::vector<ptx::Form> forms_meant(std::string_view typed);

/// The names in the operands that the code writes. Empty if the catalog does not know all of the code.
std::optional<std::set<std::string, std::less<>>> written_names(std::string_view code);

/// The code with `atom.global .cas.b32` written as one word. Code that does not parse stays as it is.
std::string with_joined_modifiers(const std::string& code);

}  // namespace gpuatlas::sass
