#include "gpuatlas/ptx/static_memory.hpp"

#include <algorithm>
#include <cstring>
#include <vector>

#include "gpuatlas/ptx/declaration.hpp"

namespace gpuatlas::ptx {
namespace {

struct VariableTotal : Listener {
  std::uint64_t bytes = 0;
  void instruction(const Instruction& /*instruction*/) override {}
  void variable(const Variable& variable) override { bytes += variable.bytes; }
};

}  // namespace

std::uint64_t declared_bytes(std::string_view module, std::string_view space) {
  constexpr std::size_t kLongestDeclaration = 4096;
  VariableTotal total;
  for (std::string_view rest = module;;) {
    const auto* const found =
        static_cast<const char*>(memmem(rest.data(), rest.size(), space.data(), space.size()));
    if (found == nullptr) return total.bytes;
    rest.remove_prefix(found - rest.data() + space.size());
    // In an instruction, such as ld.shared, it follows a name.
    if (found != module.data() && continues_name(found[-1])) continue;
    const std::string_view start = rest.substr(0, kLongestDeclaration);
    const std::string declaration = std::string(start.substr(0, start.find_first_of("=;"))) + ";";
    try {
      Reader reader{Lexer(declaration), total};
      read_variables(reader, *state_space(space));
    } catch (const SyntaxError&) {
      // The word also stands in comments, and in the attributes of pointers.
      continue;
    }
  }
}

void StaticMemoryCounter::variable(const Variable& variable) {
  if (variable.kind == Kind::kConst) {
    constants_.constant += variable.bytes;
    constants_.constant_line = variable.line;
  } else if (current_ != nullptr) {
    current_->own_shared += variable.bytes;
  } else {
    module_shared_[variable.name] = variable.bytes;
  }
}

void StaticMemoryCounter::function_begin(std::string_view name, bool is_kernel, std::size_t line) {
  current_ = &(functions_[name] = {is_kernel, line});
}

void StaticMemoryCounter::add_references(const Instruction& instruction) {
  for (const Item& item : instruction.items) {
    if (item.kind == Kind::kFunction) current_->callees.insert(item.text);
    if (item.kind == Kind::kShared && module_shared_.contains(item.text))
      current_->module_shared.insert(item.text);
  }
}

std::uint64_t StaticMemoryCounter::shared_of(std::string_view kernel, bool with_callees) const {
  std::uint64_t bytes = 0;
  std::set<std::string_view> counted = {kernel};
  for (std::vector<std::string_view> pending = {kernel}; !pending.empty();) {
    const auto found = functions_.find(pending.back());
    pending.pop_back();
    if (found == functions_.end()) continue;
    bytes += found->second.own_shared;
    for (const std::string_view variable : found->second.module_shared) {
      if (counted.insert(variable).second) bytes += module_shared_.at(variable);
    }
    for (const std::string_view callee : found->second.callees) {
      if (with_callees && counted.insert(callee).second) pending.push_back(callee);
    }
  }
  return bytes;
}

StaticMemory StaticMemoryCounter::total() const {
  const bool callees_matter = std::ranges::any_of(functions_, [](const auto& entry) {
    const Function& function = entry.second;
    return !function.is_kernel && (function.own_shared != 0 || !function.module_shared.empty());
  });
  StaticMemory memory = constants_;
  for (const auto& [name, function] : functions_) {
    const std::uint64_t shared = function.is_kernel ? shared_of(name, callees_matter) : 0;
    if (shared <= memory.shared) continue;
    memory.shared = shared;
    memory.kernel = name;
    memory.kernel_line = function.line;
  }
  return memory;
}

}  // namespace gpuatlas::ptx
