#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace gpuatlas::ptx {

/// Registers that need no declaration in a form: `%r1` to `%r255` and so on.
struct RegisterClass {
  std::string_view prefix;
  std::string_view type;
  int bits;
};

inline constexpr int kRegistersPerClass = 256;
inline constexpr std::array<RegisterClass, 8> kRegisterClasses = {{
    {"%p", "pred", 1},
    {"%b", "b8", 8},
    {"%rs", "b16", 16},
    {"%r", "b32", 32},
    {"%rd", "b64", 64},
    {"%q", "b128", 128},
    {"%f", "f32", 32},
    {"%fd", "f64", 64},
}};

/// The class that holds a value of a PTX type (`f16x2`, `s64`, `e4m3x2`), or null if the word is no type.
const RegisterClass* register_class(std::string_view type);

/// The values of `8..256/8` or `32;64;128`; empty if the text is neither.
std::vector<std::int64_t> integer_set(std::string_view text);

struct PatternRegister {
  std::string name;  ///< `%f1`
  std::string type;  ///< As the pattern has it.
  bool read = false;
  bool written = false;
  bool address = false;  ///< The first thing in square brackets.
};

/// Turns an operand pattern of the catalog grammar into operands, each register a different one, after
/// `text`.
std::string write_operands(std::string_view pattern, std::string text = {});

/// The registers of those operands.
std::vector<PatternRegister> pattern_registers(std::string_view pattern);

}  // namespace gpuatlas::ptx
