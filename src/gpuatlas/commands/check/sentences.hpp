#pragma once

#include "gpuatlas/commands/check/check.hpp"

// The reasons and fixes of a result, in words.
namespace gpuatlas::commands {

/// Fills `check.reasons` and `check.fixes`.
void explain_verdict(const CheckResult& result, GpuCheck& check);

/// Why there is no verdict on main code, as a reason and a fix. The fix may be empty.
std::pair<std::string, std::string> without_main_code(const CheckResult& result);

/// "lib/a.so: 2 parts with cubin sm_80".
std::string miss_heading(const CheckResult& result, const Miss& miss);

/// "a.tar.7z was not read: 7z files are not read."
std::string unread_sentence(const CheckResult& result, const binary::Unread& unread);

/// "a, b, c and 2 more".
std::string some_names(std::span<const std::string> names, std::size_t most);

}  // namespace gpuatlas::commands
