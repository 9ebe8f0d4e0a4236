#pragma once

#include <chrono>
#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>
#include "gpuatlas/target.hpp"
#include "gpuatlas/version.hpp"

namespace gpuatlas::toolkit {

/// A ptxas, and what it says of itself.
struct Ptxas {
  std::filesystem::path path;
  Version version;              ///< 13.0.88
  Version ptx;                  ///< Its newest `.version`.
  std::vector<Target> targets;  ///< Sorted.

  bool has(Target target) const;
  /// Throws unless it has the target, naming the toolkits that do.
  void require(Target target) const;
  /// Its targets for lists of targets and GPUs as people type them. Throws as `require` does.
  std::vector<Target> resolve(const std::vector<std::string>& lists) const;
};

/// Finds ptxas as `find_tool` does, and asks it for its version, PTX version and targets. Throws
/// `CannotTell` if it does not tell a valid kernel from an invalid one.
Ptxas open_ptxas(const std::optional<std::string>& given = {});

/// One line of what ptxas printed.
struct Diagnostic {
  enum Severity { kAdvisory, kError, kFatal };
  Severity severity = kAdvisory;
  std::size_t line = 0;  ///< In the module; 0 if it has none, or lies in text built into ptxas.
  std::string text;
};

/// Leaves out "Ptx assembly aborted due to errors", which says nothing.
std::vector<Diagnostic> parse_diagnostics(std::string_view output);

enum class Stage {
  kParse,    ///< Cheap, but it passes some code that code generation refuses.
  kCompile,  ///< Generates code and drops it.
  kCubin,    ///< Generates code and returns it.
};

struct Compilation {
  bool ok = false;
  /// How ptxas crashed, hung or failed inside; empty if it did not.
  std::string fault;
  std::vector<Diagnostic> diagnostics;
  std::string cubin;
};

Compilation compile(const Ptxas& ptxas, std::string_view module, Target target, Stage stage,
                    std::chrono::milliseconds time_limit = std::chrono::minutes(2));

}  // namespace gpuatlas::toolkit
