#include "gpuatlas/ptx/declaration.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "gpuatlas/base/text.hpp"

namespace gpuatlas::ptx {
namespace {

struct Declared {
  Symbol symbol;
  std::uint64_t alignment = 0;
  std::uint64_t bytes = 0;
};

/// Everything between the state space and the name.
Declared read_type(Reader& reader, Kind kind) {
  Lexer& in = reader.in;
  Declared declared{{kind}};
  bool typed = false;
  bool pointer = false;
  for (std::string_view word = in.dotted(); !word.empty(); word = in.dotted()) {
    if (const std::optional<Type> type = type_named(word.substr(1)); type && !typed) {
      declared.symbol.type = *type;
      typed = true;
      if (*type == Type::kB128) reader.note(".b128");
    } else if (word == ".align") {
      const auto alignment = static_cast<std::uint64_t>(read_integer(in));
      if (alignment == 0 || (alignment & (alignment - 1)) != 0)
        in.fail("an alignment must be a power of two");
      if (!pointer) declared.alignment = alignment;
    } else if (word == ".v2" || word == ".v4") {
      declared.symbol.lanes = word == ".v2" ? 2 : 4;
    } else if (word == ".texref" || word == ".samplerref" || word == ".surfref") {
      declared.symbol.kind = word == ".texref"    ? Kind::kTexture
                             : word == ".surfref" ? Kind::kSurface
                                                  : Kind::kSampler;
      typed = true;
    } else if (word == ".attribute") {
      read_attributes(reader);
    } else if (word == ".ptr" || (pointer && state_space(word))) {
      pointer = true;
    } else {
      in.fail(fmt::format("a variable cannot be declared as '{}'", text::printable(word, 40)));
    }
  }
  if (!typed) in.expected("a type");
  declared.bytes = static_cast<std::uint64_t>(facts(declared.symbol.type).bits / 8) * declared.symbol.lanes;
  declared.alignment = std::max<std::uint64_t>({declared.alignment, declared.bytes, 1});
  return declared;
}

/// `[4][8]`; the number of elements.
std::uint64_t read_dimensions(Lexer& in, Kind kind) {
  std::uint64_t elements = 1;
  while (in.take('[')) {
    if (kind == Kind::kRegister) in.fail("a register cannot be an array");
    elements *= in.peek() == ']' ? 0 : static_cast<std::uint64_t>(read_integer(in));
    in.expect(']');
  }
  return elements;
}

/// `1`, `table+4`, `generic(table)`, `0xFF00(table)`, or `filter_mode = nearest`.
void read_initial_value(Reader& reader, bool masked = false) {
  Lexer& in = reader.in;
  if (!starts_name(in.peek()) || Lexer(in).take("WARP_SZ")) {
    read_constant(in);
    if (masked || !in.take('(')) return;
    reader.note(starts_name(in.peek()) ? "mask of an address" : "mask of a constant");
    read_initial_value(reader, true);
    return in.expect(')');
  }
  std::string_view name = in.name();
  if (in.take('=')) {
    if (starts_name(in.peek())) {
      in.name();
    } else {
      read_constant(in);
    }
    return;
  }
  if (name == "generic" && in.take('(')) {
    name = in.name();
    in.expect(')');
  }
  if (reader.symbols.find(name).kind == Kind::kUndeclared) {
    in.fail(fmt::format("'{}' is not declared", text::printable(name, 80)));
  }
  if (in.take('+')) read_integer(in);
}

void read_initialiser(Reader& reader) {
  Lexer& in = reader.in;
  std::size_t depth = 0;
  do {
    while (in.take('{')) ++depth;
    if (in.peek() != '}') read_initial_value(reader);
    while (depth > 0 && in.take('}')) --depth;
  } while (depth > 0 && in.take(','));
  if (depth > 0) in.expected("',' or '}'");
}

void read_pragmas(Reader& reader) {
  do {
    const std::string_view pragma = reader.in.string();
    reader.note(pragma.substr(0, pragma.find(' ')));
  } while (reader.in.take(','));
  reader.in.expect(';');
}

void read_digits(Lexer& in, int numbers) {
  for (int i = 0; i < numbers; ++i) {
    if (!is_digit(in.peek())) in.expected("a number");
    while (continues_name(in.ahead())) in.advance();
  }
}

void read_label(Lexer& in) {
  if (in.dotted().empty()) in.name("a label or a number");
}

void read_location(Lexer& in) {
  read_digits(in, 3);
  if (!in.take(',')) return;

  if (!in.take("function_name")) in.expected("function_name");
  read_label(in);
  if (in.take('+')) read_digits(in, 1);
  in.expect(',');
  if (!in.take("inlined_at")) in.expected("inlined_at");
  read_digits(in, 3);
}

void read_section_value(Reader& reader) {
  Lexer& in = reader.in;
  if (in.take('-')) reader.note("negative number in a section");
  if (is_digit(in.peek())) return read_digits(in, 1);
  read_label(in);
  if (in.take('+')) {
    read_digits(in, 1);
  } else if (in.take('-')) {
    reader.note("difference of labels");
    read_label(in);
  }
}

void read_section(Reader& reader) {
  Lexer& in = reader.in;
  read_label(in);
  in.expect('{');
  while (!in.take('}')) {
    if (starts_name(in.peek())) {
      in.name();
      in.expect(':');
      reader.note("label in a section");
      continue;
    }
    if (!in.take(".b8") && !in.take(".b16") && !in.take(".b32") && !in.take(".b64")) {
      in.expected(".b8, .b16, .b32, .b64, a label or '}'");
    }
    do {
      read_section_value(reader);
    } while (in.take(','));
  }
}

void read_source_section(Lexer& in) {
  in.expect('{');
  while (in.take(".code_block")) {
    in.expect('{');
    in.skip_through(".source_end");
    in.expect('}');
  }
  in.expect('}');
}

}  // namespace

void Reader::declare(std::string_view name, Symbol symbol, std::uint64_t count) {
  // A module may declare a name before it defines it.
  if (!symbols.declare(name, symbol, count) && (symbols.depth() > 0 || symbol.kind == Kind::kRegister)) {
    in.fail(fmt::format("'{}' is declared twice in one scope", text::printable(name, 80)));
  }
}

std::optional<Kind> state_space(std::string_view directive) {
  if (directive == ".reg") return Kind::kRegister;
  if (directive == ".param") return Kind::kArgument;
  if (directive == ".shared") return Kind::kShared;
  if (directive == ".global") return Kind::kGlobal;
  if (directive == ".const") return Kind::kConst;
  if (directive == ".local") return Kind::kLocal;
  return std::nullopt;
}

void read_variables(Reader& reader, Kind kind, bool is_extern) {
  Lexer& in = reader.in;
  const Declared declared = read_type(reader, kind);
  do {
    const std::string_view name = in.name();
    const bool numbered = in.take('<');
    const char* const start = in.peek() == 0 ? nullptr : in.position();
    if (numbered) read_digits(in, 1);
    const std::int64_t count = numbered ? text::to_integer(in.since(start)).value_or(0) : 0;
    if (numbered) in.expect('>');
    const std::uint64_t elements = read_dimensions(in, kind);
    if ((kind == Kind::kShared || kind == Kind::kConst) && !is_extern)
      reader.listener.variable({kind, name, declared.bytes * elements * (numbered ? count : 1), in.line()});
    if (!numbered || count > 0) reader.declare(name, declared.symbol, static_cast<std::uint64_t>(count));
    if (in.take('=')) read_initialiser(reader);
  } while (in.take(','));
  in.expect(';');
}

std::uint64_t read_parameters(Reader& reader, Kind kind, bool declare) {
  Lexer& in = reader.in;
  if (!in.take('(') || in.take(')')) return 0;
  std::uint64_t bytes = 0;
  do {
    const bool is_register = in.take(".reg");
    if (!is_register && !in.take(".param")) in.expected(".param or .reg");
    const Declared declared = read_type(reader, is_register ? Kind::kRegister : kind);
    const std::string_view name = in.name();
    const std::uint64_t elements = read_dimensions(in, declared.symbol.kind);
    if (elements == 0) reader.note("unsized parameter");
    bytes = (bytes + declared.alignment - 1) / declared.alignment * declared.alignment +
            declared.bytes * elements;
    if (declare && name != "_") reader.declare(name, declared.symbol);
  } while (in.take(','));
  if (!in.take(')')) in.expected("',' or ')'");
  return bytes;
}

void read_attributes(Reader& reader) {
  Lexer& in = reader.in;
  in.expect('(');
  do {
    if (in.take(".managed")) continue;
    if (!in.take(".unified")) in.expected(".managed or .unified");
    reader.note(".unified");
    in.expect('(');
    read_integer(in);
    in.expect(',');
    read_integer(in);
    in.expect(')');
  } while (in.take(','));
  in.expect(')');
}

void read_function_directives(Reader& reader) {
  constexpr std::array<std::string_view, 3> kFlags = {".noreturn", ".explicitcluster", ".blocksareclusters"};
  constexpr std::array<std::string_view, 11> kWithValues = {
      ".maxnreg",           ".maxntid",        ".reqntid",      ".minnctapersm",         ".maxnctapersm",
      ".reqnctapercluster", ".maxclusterrank", ".abi_preserve", ".abi_preserve_control", ".minperctamemory",
      ".language"};
  Lexer& in = reader.in;
  for (std::string_view word = in.dotted(); !word.empty(); word = in.dotted()) {
    if (word == ".pragma") {
      read_pragmas(reader);
      continue;
    }
    reader.note(word);
    if (std::find(kFlags.begin(), kFlags.end(), word) != kFlags.end()) continue;
    if (std::find(kWithValues.begin(), kWithValues.end(), word) == kWithValues.end()) {
      in.fail(fmt::format("'{}' is no directive of a kernel or function", text::printable(word, 40)));
    }
    do {
      if (word == ".language" && in.peek() == '"') {
        in.string();
      } else {
        read_integer(in);
      }
    } while (in.take(','));
  }
}

bool read_annotation(Reader& reader, std::string_view directive) {
  Lexer& in = reader.in;
  if (directive == ".loc") {
    read_location(in);
  } else if (directive == ".pragma") {
    read_pragmas(reader);
  } else if (directive == ".file") {
    read_digits(in, 1);
    do {
      in.string();
    } while (in.peek() == '"');
    while (in.take(',')) read_digits(in, 1);
  } else if (directive == ".section") {
    read_section(reader);
  } else if (directive == ".loc_intermediate") {
    reader.note(directive);
    read_digits(in, 3);
  } else if (directive == ".nv_intermediate_source_section") {
    reader.note(directive);
    read_source_section(in);
  } else {
    return false;
  }
  return true;
}

}  // namespace gpuatlas::ptx
