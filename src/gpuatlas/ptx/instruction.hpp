#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "gpuatlas/ptx/lexer.hpp"
#include "gpuatlas/ptx/symbols.hpp"

namespace gpuatlas::ptx {

/// A value, a bracket or a `|`. `[%rd1+4], {%f1, 0}` is seven items.
struct Item {
  Kind kind = Kind::kPunctuation;
  Type type = Type::kB32;     ///< Of a register.
  std::uint8_t lanes = 1;     ///< Of a register.
  char sign = 0;              ///< The punctuation itself, or the `!` or `-` before a name.
  bool offset = false;        ///< `name+4`
  bool indexed = false;       ///< `name[4]`
  std::uint16_t operand = 0;  ///< Which operand it belongs to, from 0.
  std::int64_t value = 0;     ///< Of an integer.
  std::string_view text;      ///< A name, or a constant as written.
  std::string_view suffix;    ///< `.x`, `.b0`; `.unified` after a `]`.

  bool is(char punctuation) const { return kind == Kind::kPunctuation && sign == punctuation; }
  bool is_constant() const {
    return kind == Kind::kInteger || kind == Kind::kSingle || kind == Kind::kDouble;
  }
};

/// Of the vector whose `{` is at `open`.
inline std::size_t vector_length(std::span<const Item> items, std::size_t open) {
  std::size_t length = 0;
  while (!items[open + 1 + length].is('}')) ++length;
  return length;
}

/// The views are into the source, and `mnemonic` may be into `joined`.
struct Instruction {
  std::size_t line = 0;
  std::string_view text;  ///< From the guard to the last operand.
  std::string_view mnemonic;
  std::string_view operands;  ///< As written.
  std::vector<Item> items;
  std::string joined;  ///< The mnemonic, if blanks stood between its modifiers.

  std::size_t operand_count() const { return items.empty() ? 0 : items.back().operand + std::size_t{1}; }
};

inline constexpr std::size_t kMostItems = 4096;

/// Reads the modifiers after `opcode`, which has just been read, and the operands, up to the semicolon.
void read_instruction(Lexer& in, const SymbolTable& symbols, std::string_view opcode,
                      Instruction& instruction);

}  // namespace gpuatlas::ptx
