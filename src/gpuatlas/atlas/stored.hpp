#pragma once

// The layout of data/atlas/verdicts.txt, for its reader and its writer. See docs/atlas.md.

#include <string>
#include <string_view>

#include "gpuatlas/base/hash.hpp"

namespace gpuatlas::atlas::stored {

inline constexpr std::string_view kHeading = "gpuatlas-atlas 1";
inline constexpr std::size_t kFormKeyDigits = 12;
inline constexpr std::size_t kProfileKeyDigits = 8;
inline constexpr char kAccepted = '+';
inline constexpr char kRejected = '.';
inline constexpr char kFault = '!';
/// A `.version` takes three characters: " 86" is 8.6.
inline constexpr std::size_t kVersionWidth = 3;

inline std::string key(std::string_view text, std::size_t digits) {
  std::string hex(digits, '0');
  std::uint64_t rest = stable_hash(text);
  for (char& digit : hex) {
    digit = "0123456789abcdef"[rest >> 60U];
    rest <<= 4U;
  }
  return hex;
}

}  // namespace gpuatlas::atlas::stored
