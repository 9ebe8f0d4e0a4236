#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "gpuatlas/atlas/atlas.hpp"
#include "gpuatlas/probe/statement.hpp"
#include "gpuatlas/ptx/spelling.hpp"
#include "gpuatlas/ptx/variants.hpp"

namespace gpuatlas::probe {

/// A spelling on which the variants of one operand are tried.
struct Sample {
  ptx::Spelling spelling;
  std::size_t operand = 0;
  atlas::Support support;

  /// On how many pairs of release and target it is accepted.
  int breadth() const;
};

inline constexpr std::size_t kMostSamples = 12;

/// By `ptx::operand_key`: the most widely accepted spelling, then others that differ from those before them
/// in as many ways as can be: the rule, the rows of its tables, the targets that accept them.
std::map<std::string, std::vector<Sample>> choose_samples(const std::vector<ptx::Rule>& rules,
                                                          const atlas::Atlas& atlas);

/// A sample with one slot changed.
struct Attempt {
  std::size_t slot = 0;  ///< Among those of the operand.
  ptx::Variant variant;
  Statement statement;
};

struct Attempts {
  std::size_t slots = 0;
  std::vector<Attempt> all;
};

Attempts attempts_on(const Sample& sample);

}  // namespace gpuatlas::probe
