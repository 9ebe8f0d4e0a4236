#pragma once

#include "gpuatlas/version.hpp"

namespace gpuatlas {

/// A CUDA release. The targets that it adds and drops follow from tables/nvidia.hpp.
struct Toolkit {
  Version cuda;
  Version ptx;           ///< The newest `.version` that it reads, and the one that its nvcc writes.
  Version driver;        ///< The lowest Linux driver that does all of it, PTX included. Zero if not known.
  Version cubin_driver;  ///< The lowest that runs its cubins: from CUDA 11 on, any of the same major.
  bool released;         ///< 12.7 is a level that drivers report; no toolkit has that number.
};

// Sources: the PTX manual's release history; the driver table of NVIDIA's release notes as Meson's `cuda`
// module gives it; ptxas 11.8 to 13.5; for branch 620, nvidia-smi output in public repositories. A driver
// given as one number is known only by its branch.
// clang-format off
inline constexpr Toolkit kToolkits[] = {
    {{3, 0},  {2, 0}, {195},         {195},         true},
    {{3, 1},  {2, 1}, {256},         {256},         true},
    {{3, 2},  {2, 2}, {260},         {260},         true},
    {{4, 0},  {2, 3}, {270},         {270},         true},
    {{4, 1},  {3, 0}, {285},         {285},         true},
    {{4, 2},  {3, 0}, {295},         {295},         true},
    {{5, 0},  {3, 1}, {302},         {302},         true},
    {{5, 5},  {3, 2}, {319},         {319},         true},
    {{6, 0},  {4, 0}, {331},         {331},         true},
    {{6, 5},  {4, 1}, {340},         {340},         true},
    {{7, 0},  {4, 2}, {346, 46},     {346, 46},     true},
    {{7, 5},  {4, 3}, {352, 31},     {352, 31},     true},
    {{8, 0},  {5, 0}, {367, 48},     {367, 48},     true},
    {{9, 0},  {6, 0}, {384, 81},     {384, 81},     true},
    {{9, 1},  {6, 1}, {390, 46},     {390, 46},     true},
    {{9, 2},  {6, 2}, {396, 26},     {396, 26},     true},
    {{10, 0}, {6, 3}, {410, 48},     {410, 48},     true},
    {{10, 1}, {6, 4}, {418, 39},     {418, 39},     true},
    {{10, 2}, {6, 5}, {440, 33},     {440, 33},     true},
    {{11, 0}, {7, 0}, {450, 51, 5},  {450, 51, 5},  true},
    {{11, 1}, {7, 1}, {455, 23},     {450, 80, 2},  true},
    {{11, 2}, {7, 2}, {460, 27, 3},  {450, 80, 2},  true},
    {{11, 3}, {7, 3}, {465, 19, 1},  {450, 80, 2},  true},
    {{11, 4}, {7, 4}, {470, 42, 1},  {450, 80, 2},  true},
    {{11, 5}, {7, 5}, {495, 29, 5},  {450, 80, 2},  true},
    {{11, 6}, {7, 6}, {510, 39, 1},  {450, 80, 2},  true},
    {{11, 7}, {7, 7}, {515, 43, 4},  {450, 80, 2},  true},
    {{11, 8}, {7, 8}, {520, 61, 5},  {450, 80, 2},  true},
    {{12, 0}, {8, 0}, {525, 60, 13}, {525, 60, 13}, true},
    {{12, 1}, {8, 1}, {530, 30, 2},  {525, 60, 13}, true},
    {{12, 2}, {8, 2}, {535, 54, 3},  {525, 60, 13}, true},
    {{12, 3}, {8, 3}, {545, 23, 6},  {525, 60, 13}, true},
    {{12, 4}, {8, 4}, {550, 54, 14}, {525, 60, 13}, true},
    {{12, 5}, {8, 5}, {555, 42, 2},  {525, 60, 13}, true},
    {{12, 6}, {8, 5}, {560, 28, 3},  {525, 60, 13}, true},
    {{12, 7}, {8, 6}, {565},         {525, 60, 13}, false},
    {{12, 8}, {8, 7}, {570, 26},     {525, 60, 13}, true},
    {{12, 9}, {8, 8}, {575, 51, 3},  {525, 60, 13}, true},
    {{13, 0}, {9, 0}, {580, 65, 6},  {580},         true},
    {{13, 1}, {9, 1}, {590, 44, 1},  {580},         true},
    {{13, 2}, {9, 2}, {595, 45, 4},  {580},         true},
    {{13, 3}, {9, 3}, {610, 43, 2},  {580},         true},
    {{13, 4}, {9, 4}, {615},         {580},         true},
    {{13, 5}, {9, 5}, {620},         {580},         true},
};
// clang-format on

}  // namespace gpuatlas
