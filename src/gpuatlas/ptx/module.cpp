#include "gpuatlas/ptx/module.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "gpuatlas/base/text.hpp"
#include "gpuatlas/ptx/declaration.hpp"
#include "gpuatlas/ptx/operand_pattern.hpp"

namespace gpuatlas::ptx {
namespace {

/// What a kernel's parameters could take before PTX 8.1, and since.
constexpr std::uint64_t kSmallParameterBytes = 4352;
constexpr std::uint64_t kMostParameterBytes = 32764;

/// Reads the statements between a function's braces.
class BodyReader {
 public:
  BodyReader(Reader& reader, bool fragment) : reader_(reader), in_(reader.in), fragment_(fragment) {}

  /// A function's opening brace has been taken, and its closing one will be. A fragment has neither.
  void read() {
    open_block();
    while (!blocks_.empty()) {
      const char c = in_.peek();
      if (c == '.') {
        read_directive();
      } else if (in_.take('{')) {
        open_block();
      } else if (c == '}' && (!fragment_ || blocks_.size() > 1)) {
        in_.advance();
        close_block();
      } else if (c != 0) {
        read_statement();
      } else if (fragment_ && blocks_.size() == 1) {
        close_block();
      } else {
        in_.fail(fmt::format("the text ends inside the block that opens on line {}", blocks_.back().line));
      }
    }
  }

 private:
  struct Use {
    std::string_view label;
    std::size_t line;
  };
  struct Block {
    std::size_t line;
    std::size_t first_use;
  };

  void open_block() {
    if (blocks_.size() == kDeepestScope)
      in_.fail(fmt::format("blocks are nested more than {} deep", kDeepestScope));
    blocks_.push_back({in_.line(), forward_.size()});
    reader_.symbols.open_scope();
  }

  void close_block() {
    const auto first = forward_.begin() + static_cast<std::ptrdiff_t>(blocks_.back().first_use);
    forward_.erase(
        std::remove_if(first, forward_.end(),
                       [&](const Use& use) { return reader_.symbols.find(use.label).kind == Kind::kLabel; }),
        forward_.end());
    reader_.symbols.close_scope();
    blocks_.pop_back();
    if (blocks_.empty() && !forward_.empty() && !fragment_) {
      throw SyntaxError(forward_[0].line, fmt::format("there is no label '{}' in scope",
                                                      text::printable(forward_[0].label, 80)));
    }
  }

  void read_directive() {
    const std::string_view directive = in_.dotted();
    if (directive.empty()) in_.expected("an instruction");
    if (const std::optional<Kind> kind = state_space(directive)) return read_variables(reader_, *kind);
    if (!read_annotation(reader_, directive)) {
      in_.fail(fmt::format("'{}' cannot stand inside a function", text::printable(directive, 40)));
    }
  }

  void read_labelled(std::string_view label) {
    const bool branches = in_.take(".branchtargets");
    const bool prototype = !branches && in_.take(".callprototype");
    if (!branches && !prototype && !in_.take(".calltargets")) return reader_.declare(label, {Kind::kLabel});
    reader_.declare(label, {branches ? Kind::kBranchTargets : Kind::kCallTargets});
    if (prototype) {
      read_parameters(reader_, Kind::kArgument, false);
      in_.name("'_'");
      read_parameters(reader_, Kind::kArgument, false);
      read_function_directives(reader_);
    } else {
      do {
        const std::string_view name = in_.name();
        if (in_.take('<')) {
          in_.skip_through(">");
        } else if (branches) {
          forward_.push_back({name, in_.line()});
        }
      } while (in_.take(','));
    }
    in_.expect(';');
  }

  void read_guard() {
    in_.take('!');
    const std::string_view name = in_.name("a predicate");
    const Symbol symbol = reader_.symbols.find(name);
    if (symbol.kind == Kind::kRegister && symbol.type == Type::kPred) return;
    if (symbol.kind == Kind::kUndeclared && (fragment_ || name == "%is_explicit_cluster")) return;
    in_.fail(fmt::format("the guard '{}' is not {}", text::printable(name, 80),
                         symbol.kind == Kind::kUndeclared ? "declared" : "a predicate"));
  }

  void read_statement() {
    const char* const start = in_.position();
    instruction_.line = in_.line();
    const bool guarded = in_.take('@');
    if (guarded) read_guard();
    const std::string_view word = in_.name("an instruction");
    if (!guarded && in_.ahead() != '.') {
      const Lexer after_word = in_;
      if (in_.take(':')) return read_labelled(word);
      in_ = after_word;
    }
    read_instruction(in_, reader_.symbols, word, instruction_);
    instruction_.text = in_.since(start);
    if (!in_.take(';') && !(fragment_ && in_.done())) {
      const bool next_line = instruction_.operands.find('\n') != std::string_view::npos && word != "call";
      if (next_line) throw SyntaxError(instruction_.line, "expected ';' after the instruction");
      in_.expected("',' or ';'");
    }
    if (word == "bra" && !instruction_.items.empty() && instruction_.items[0].kind == Kind::kUndeclared &&
        !fragment_) {
      instruction_.items[0].kind = Kind::kLabel;
      forward_.push_back({instruction_.items[0].text, instruction_.line});
    }
    reader_.listener.instruction(instruction_);
  }

  Reader& reader_;
  Lexer& in_;
  bool fragment_;
  std::vector<Block> blocks_;
  std::vector<Use> forward_;  ///< Labels that were used, and not yet found.
  Instruction instruction_;
};

ModuleHeader read_header(Lexer& in) {
  ModuleHeader header;
  if (!in.take(".version")) in.expected("the .version that begins a module");
  header.version_line = in.line();
  const char* const start = is_digit(in.peek()) ? in.position() : nullptr;
  if (start == nullptr) in.expected("a version such as 8.6");
  while (is_digit(in.ahead()) || in.ahead() == '.') in.advance();
  const std::optional<Version> version = parse_version(in.since(start));
  if (!version || version->patch != 0 || !text::contains(in.since(start), "."))
    in.fail("write the version as 8.6 is");
  header.version = *version;

  if (!in.take(".target")) in.expected(".target");
  header.target_line = in.line();
  do {
    const std::string_view word = in.name("a target");
    if (word == "debug" || word == "texmode_unified" || word == "texmode_independent" ||
        word == "map_f64_to_f32")
      continue;
    const std::optional<Target> target = parse_any_target(word);
    if (!target || !(word.starts_with("sm_") || word.starts_with("compute_"))) {
      in.fail(fmt::format("'{}' is no target", text::printable(word, 40)));
    }
    header.target = *target;
  } while (in.take(','));
  if (!header.target.is_nvidia()) throw SyntaxError(header.target_line, ".target names no sm_ target");
  return header;
}

void read_function(Reader& reader, bool is_kernel) {
  Lexer& in = reader.in;
  if (in.take(".attribute")) read_attributes(reader);
  // The name belongs to the module, but stands after the results, which belong to the function.
  const Lexer at_results = in;
  if (!is_kernel) read_parameters(reader, Kind::kArgument, false);
  reader.declare(in.name(is_kernel ? "the kernel's name" : "the function's name"),
                 {is_kernel ? Kind::kKernel : Kind::kFunction});
  in = at_results;
  reader.symbols.open_scope();
  if (!is_kernel) read_parameters(reader, Kind::kArgument);
  const std::string_view name = in.name();
  const std::size_t line = in.line();
  const std::uint64_t bytes =
      read_parameters(reader, is_kernel ? Kind::kKernelParameter : Kind::kFunctionParameter);
  if (is_kernel && bytes > kMostParameterBytes) {
    throw SyntaxError(line, fmt::format("the kernel's parameters take {} bytes, and the most is {}", bytes,
                                        kMostParameterBytes));
  }
  if (is_kernel && bytes > kSmallParameterBytes) reader.listener.directive("large parameters", line);
  read_function_directives(reader);
  if (!in.take(';')) {
    in.expect('{');
    if (!reader.defined_functions.insert(name).second)
      throw SyntaxError(line, fmt::format("'{}' is defined twice", text::printable(name, 80)));
    reader.listener.function_begin(name, is_kernel, line);
    BodyReader(reader, false).read();
    reader.listener.function_end();
  }
  reader.symbols.close_scope();
}

void read_module_directive(Reader& reader) {
  Lexer& in = reader.in;
  std::string_view directive = in.dotted();
  if (directive == ".common") reader.note(directive);
  const bool is_extern = directive == ".extern";
  if (directive == ".visible" || directive == ".extern" || directive == ".weak" || directive == ".common") {
    directive = in.dotted();
  }
  if (directive.empty()) in.expected("a directive");
  if (directive == ".entry" || directive == ".func") {
    read_function(reader, directive == ".entry");
  } else if (const std::optional<Kind> kind = state_space(directive)) {
    read_variables(reader, *kind, is_extern);
  } else if (directive == ".address_size") {
    const std::int64_t bits = read_integer(in);
    if (bits != 32 && bits != 64) in.fail(".address_size is 32 or 64");
    if (bits == 32) reader.note(".address_size 32");
  } else if (directive == ".alias") {
    reader.note(directive);
    in.name();
    in.expect(',');
    in.name();
    in.expect(';');
  } else if (directive == ".version" || directive == ".target") {
    in.fail(fmt::format("a second {}: a file holds one module", directive));
  } else if (!read_annotation(reader, directive)) {
    in.fail(fmt::format("'{}' is no directive of a module", text::printable(directive, 40)));
  }
}

/// Some releases refuse such a byte even in a comment. Tells of the first.
void find_non_ascii(std::string_view text, Listener& listener) {
  constexpr std::size_t kBlock = 4096;
  for (std::size_t at = 0; at < text.size(); at += kBlock) {
    unsigned char all = 0;
    if (text.size() - at >= kBlock) {
      for (std::size_t i = 0; i < kBlock; ++i) all |= static_cast<unsigned char>(text[at + i]);
      if (all < 0x80) continue;
    }
    const std::string_view block = text.substr(at, kBlock);
    const auto* found = std::find_if(block.begin(), block.end(),
                                     [](char c) { return static_cast<unsigned char>(c) >= 0x80; });
    if (found == block.end()) continue;
    return listener.directive("text that is not ASCII",
                              static_cast<std::size_t>(std::count(text.begin(), found, '\n')) + 1);
  }
}

}  // namespace

void parse_module(std::string_view text, Listener& listener) {
  text = text::without_bom(text);
  while (text.ends_with('\0')) text.remove_suffix(1);
  Reader reader{Lexer(text), listener};
  listener.header(read_header(reader.in));
  while (!reader.in.done()) read_module_directive(reader);
  find_non_ascii(text, listener);
}

void parse_fragment(std::string_view text, Listener& listener) {
  Reader reader{Lexer(text), listener};
  for (const RegisterClass& kind : kRegisterClasses) {
    reader.declare(kind.prefix, {Kind::kRegister, *type_named(kind.type)}, ~std::uint64_t{0});
  }
  BodyReader(reader, true).read();
}

Kind declared_kind(std::string_view declaration) {
  const auto has = [&](std::string_view word) { return text::contains(declaration, word); };
  if (has(".branchtargets")) return Kind::kBranchTargets;
  if (has(".callprototype") || has(".calltargets")) return Kind::kCallTargets;
  if (has(".func")) return Kind::kFunction;
  if (has(".entry")) return Kind::kKernel;
  if (has(".texref")) return Kind::kTexture;
  if (has(".samplerref")) return Kind::kSampler;
  if (has(".surfref")) return Kind::kSurface;
  Lexer in(declaration);
  in.take(".extern");
  return state_space(in.dotted()).value_or(has(":") ? Kind::kLabel : Kind::kUndeclared);
}

}  // namespace gpuatlas::ptx
