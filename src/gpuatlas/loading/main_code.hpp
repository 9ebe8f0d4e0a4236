#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "gpuatlas/loading/load.hpp"
#include "gpuatlas/loading/parts.hpp"

// Real packages hold much that does not load on a GPU that they work on. This tells their main code, which
// must load, from the rest. docs/check.md gives the rule in words.
namespace gpuatlas::loading {

/// Whether a part is main code, and if not, why.
enum class Standing : std::uint8_t {
  main,
  other_gpus,    ///< Kernels for other generations, which host code chooses by the GPU.
  alternative,   ///< Another file takes its place on this GPU.
  other_vendor,  ///< The package has code for this vendor too.
  library,       ///< A GPU vendor's library, beside the package's own code.
  tool,          ///< A profiler or compiler.
  unused,        ///< Test data or an object file, beside code that is loaded.
  link_input,    ///< No driver is ever given it.
};

/// "other-gpus", "alternative", ...
std::string_view standing_name(Standing standing);

/// What becomes of a group of parts on one GPU.
struct Outcome {
  Load load;
  Standing standing = Standing::main;

  /// It may not load, and the verdict does not depend on it.
  bool is_gap() const {
    return standing != Standing::main && standing != Standing::link_input && !loads(load.verdict);
  }
};

struct MainCodeOptions {
  bool strict = false;  ///< Every part that a driver may be given is main code.
  /// The package is one of many in an environment. It then has no main code if all that it holds is unused,
  /// or is a vendor's library that no program would call on this GPU.
  bool in_environment = false;
  /// Supposes that the package has more code, which was not read and loads.
  bool more_loads = false;
};

/// Whether a file of this name is a library that packages build on. `dependency` is for one that is only
/// linked.
bool is_vendor_library(binary::NameKind kind, bool dependency);

/// The standing that a group has by its file alone, on any GPU. `main` is for the package's own code.
Standing owner_of(const PartGroup& group);

/// Sets the standing of each group of one package. `outcomes` has the `load` of each.
void find_main_code(std::span<const PartGroup> groups, std::span<Outcome> outcomes, Target gpu,
                    const MainCodeOptions& options);

}  // namespace gpuatlas::loading
