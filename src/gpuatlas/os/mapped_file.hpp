#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <string_view>

#include "gpuatlas/os/file.hpp"

// Large inputs, read through a mapping without a copy.
namespace gpuatlas::os {

/// Takes the pages under a part of a mapped file out of the resident size. They can still be read.
using ReleasePages = std::function<void(std::string_view part)>;

/// A pipe cannot be mapped and is held in memory, so it has a limit. Files have none.
inline constexpr std::size_t kLongestHeldPipe = std::size_t{4} << 30;

/// Calls `use` with the bytes of the input. If the file shrinks meanwhile, the lost part reads as zeros, and
/// a `BadInput` that says so takes the place of whatever `use` made of them.
void with_bytes(InputStream& input, const std::function<void(std::string_view, const ReleasePages&)>& use);

}  // namespace gpuatlas::os
