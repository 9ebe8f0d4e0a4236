#pragma once

#include <optional>

#include "gpuatlas/binary/image.hpp"
#include "gpuatlas/binary/source.hpp"

namespace gpuatlas::binary {

inline constexpr std::string_view kPtxMagic = ".version";

/// The `.version` and `.target` of a PTX module. Nothing unless, comments aside, the text begins with them.
std::optional<Image> identify_ptx(const Region& text);

/// Reads the whole text for `image.kernels` and `image.empty`.
void open_ptx(const Region& text, Image& image);

/// A module is held whole while its lines are judged. Throws `CannotTell` if it is over the limit for that.
void require_readable_ptx(std::uint64_t bytes);

/// The text of the module that a program keeps as a string at the start of `rest`. Empty if it is something
/// else, or a module with no kernel.
std::string ptx_string(const Region& rest);

}  // namespace gpuatlas::binary
