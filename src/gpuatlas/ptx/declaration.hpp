#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <unordered_set>

#include "gpuatlas/ptx/module.hpp"

// The directives of a module that stand apart from its structure: variables, parameters, debugging data.
namespace gpuatlas::ptx {

/// What the parts of the module parser share.
struct Reader {
  Lexer in;
  Listener& listener;
  SymbolTable symbols = {};
  std::unordered_set<std::string_view> defined_functions = {};

  void note(std::string_view name) { listener.directive(name, in.line()); }
  /// Fails if the scope has the name already.
  void declare(std::string_view name, Symbol symbol, std::uint64_t count = 0);
};

/// What a variable in this state space is. A `.param` is taken for one in a body.
std::optional<Kind> state_space(std::string_view directive);

/// After the state space, up to and including the semicolon. An `.extern` variable is defined elsewhere.
void read_variables(Reader& reader, Kind kind, bool is_extern = false);

/// `(.param .b32 a, .reg .b32 b)`, if it is next. Returns the bytes that the parameters take.
std::uint64_t read_parameters(Reader& reader, Kind kind, bool declare = true);

/// After `.attribute`.
void read_attributes(Reader& reader);

/// `.maxntid 128, 1, 1 .noreturn` and their like, before a body or a semicolon.
void read_function_directives(Reader& reader);

/// The rest of a `.loc`, `.file`, `.section`, `.pragma` and so on. False if `directive` is none of them.
bool read_annotation(Reader& reader, std::string_view directive);

}  // namespace gpuatlas::ptx
