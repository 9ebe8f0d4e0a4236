#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gpuatlas/target.hpp"
#include "gpuatlas/version.hpp"

namespace gpuatlas::advise {

/// The machine that the log came from. What is left empty is taken from the log, if it says.
struct ExplainOptions {
  std::optional<Target> gpu;
  std::optional<Version> driver;  ///< A release or a CUDA version.
  std::optional<Version> toolkit;
};

/// Messages with one cause.
struct Finding {
  std::string kind;  ///< A section of data/errors/, such as `unknown-target`.
  std::string tool;
  bool warning = false;  ///< The tool went on.
  std::size_t line = 0;  ///< Of the first message, from 1.
  std::size_t count = 0;
  std::string message;  ///< That line.
  std::string cause;
  std::string fix;
};

struct Explanation {
  std::vector<Finding> findings;  ///< Errors, then warnings, each in the order of the log.
  std::size_t left_out = 0;       ///< Messages that were not looked at, as a wording had too many variants.
  ExplainOptions machine;         ///< What the findings assume.
};

/// Finds the GPU target errors in a raw log, and works out cause and fix.
Explanation explain(std::string_view log, const ExplainOptions& options = {});

/// The same for a file, or for standard input (`-`).
Explanation explain_file(const std::filesystem::path& path, const ExplainOptions& options = {});

}  // namespace gpuatlas::advise
