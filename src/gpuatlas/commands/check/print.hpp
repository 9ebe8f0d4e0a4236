#pragma once

#include <string>

#include "gpuatlas/commands/check/check.hpp"
#include "gpuatlas/render/json.hpp"
#include "gpuatlas/render/style.hpp"

namespace gpuatlas::commands {

/// With `everything`, no list is cut to fit a screen.
std::string to_text(const CheckResult& result, const render::Style& style, bool everything = false);

render::Json to_json(const CheckResult& result);

}  // namespace gpuatlas::commands
