#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "gpuatlas/ptx/module.hpp"

namespace gpuatlas::ptx {

/// The memory whose size a module fixes in its declarations.
struct StaticMemory {
  std::uint64_t shared = 0;  ///< Of the kernel that has the most.
  std::string kernel;        ///< That kernel.
  std::size_t kernel_line = 0;
  std::uint64_t constant = 0;     ///< Of the whole module.
  std::size_t constant_line = 0;  ///< Of its last constant variable.
};

/// Adds it up as ptxas does. A kernel has the shared variables that it or a function that it calls declares,
/// and those of the module that they name. Every constant variable counts. Padding is left out.
class StaticMemoryCounter {
 public:
  void variable(const Variable& variable);
  void function_begin(std::string_view name, bool is_kernel, std::size_t line);
  void function_end() { current_ = nullptr; }
  void instruction(const Instruction& instruction) {
    if (!module_shared_.empty() || instruction.mnemonic.starts_with("call")) add_references(instruction);
  }

  StaticMemory total() const;

 private:
  struct Function {
    bool is_kernel = false;
    std::size_t line = 0;
    std::uint64_t own_shared = 0;
    std::set<std::string_view> module_shared;
    std::set<std::string_view> callees;
  };

  void add_references(const Instruction& instruction);
  std::uint64_t shared_of(std::string_view kernel, bool with_callees) const;

  std::map<std::string_view, Function> functions_;
  Function* current_ = nullptr;
  std::map<std::string_view, std::uint64_t> module_shared_;
  StaticMemory constants_;
};

/// The bytes of all variables of a state space (`.shared` or `.const`) in a module, and so a bound on those
/// of any kernel. It reads only their declarations, at many times the speed of parsing.
std::uint64_t declared_bytes(std::string_view module, std::string_view space);

}  // namespace gpuatlas::ptx
