#pragma once

#include <cstddef>
#include <gpuatlas/target.hpp>
#include <gpuatlas/version.hpp>
#include <string_view>

#include "gpuatlas/ptx/instruction.hpp"

namespace gpuatlas::ptx {

inline constexpr std::size_t kDeepestScope = 1000;

struct ModuleHeader {
  Version version;
  Target target;
  std::size_t version_line = 0;
  std::size_t target_line = 0;
};

struct Variable {
  Kind kind = Kind::kShared;
  std::string_view name;
  std::uint64_t bytes = 0;
  std::size_t line = 0;
};

/// Told of a module's contents in the order of the text.
class Listener {
 public:
  virtual ~Listener() = default;

  virtual void header(const ModuleHeader& /*header*/) {}
  virtual void instruction(const Instruction& instruction) = 0;
  /// A use of the language outside instructions that some `.target` or `.version` may lack. `name` is a
  /// directive (`.maxclusterrank`), a pragma's first word, or one of the phrases in `kDirectiveNeeds`.
  virtual void directive(std::string_view /*name*/, std::size_t /*line*/) {}
  /// A variable in shared or constant memory that the module itself defines.
  virtual void variable(const Variable& /*variable*/) {}
  /// The body of a kernel or function begins.
  virtual void function_begin(std::string_view /*name*/, bool /*is_kernel*/, std::size_t /*line*/) {}
  /// The body of a kernel or function has ended.
  virtual void function_end() {}
};

/// Reads a whole module in one pass, keeping only the names in scope. Throws `SyntaxError`.
void parse_module(std::string_view text, Listener& listener);

/// Reads statements of a function's body. The last semicolon may be missing, `%r1` and its like need no
/// declaration, and labels need not exist. Throws `SyntaxError`.
void parse_fragment(std::string_view text, Listener& listener);

/// What the first name in `declaration` is, as in `.global .b8 x[4];` or `x: .callprototype _;`.
Kind declared_kind(std::string_view declaration);

}  // namespace gpuatlas::ptx
