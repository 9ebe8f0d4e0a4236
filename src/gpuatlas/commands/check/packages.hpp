#pragma once

#include "gpuatlas/commands/check/check.hpp"

// Dividing what was read into the packages that get a verdict each.
namespace gpuatlas::commands {

struct InputRole {
  bool environment = false;  ///< It is an environment, however few packages it has.
  bool one_of_many = false;  ///< The names of its files begin with its own.
};

/// Adds the packages of one input to `result.packages`, and their parts to `result.groups`.
void add_packages(const binary::Inventory& inventory, InputRole role, const CheckOptions& options,
                  CheckResult& result);

/// Fills `needed_by` for each package that has GPU code.
void link_dependents(std::vector<CheckedPackage>& packages);

}  // namespace gpuatlas::commands
