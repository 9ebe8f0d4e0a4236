#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace gpuatlas::test {

/// An instruction, and the declarations of any registers in it that need one.
struct Sample {
  std::string declarations;
  std::string instruction;
};

/// Counts of samples. A sample is wrong if it is wrong on any target.
struct Agreement {
  std::size_t accepted = 0;  ///< By ptxas, on some target.
  std::size_t open = 0;
  std::vector<std::string> wrong_yes;
  std::vector<std::string> wrong_no;
};

/// Asks both `where` and the release's ptxas about each sample on each of the targets that it has, and prints
/// the counts.
Agreement compare_with_ptxas(const std::vector<Sample>& samples, const std::string& release,
                             const std::vector<std::string>& targets);

}  // namespace gpuatlas::test
