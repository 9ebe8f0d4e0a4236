#include "gpuatlas/ptx/instruction.hpp"

#include <fmt/format.h>

#include "gpuatlas/base/text.hpp"

namespace gpuatlas::ptx {
namespace {

/// The syntax of operands. What ptxas's grammar refuses in any instruction is refused here.
class OperandReader {
 public:
  OperandReader(Lexer& in, const SymbolTable& symbols, std::vector<Item>& items)
      : in_(in), symbols_(symbols), items_(items) {}

  void read_all(bool is_call) {
    do {
      const char c = in_.peek();
      if (c == '%' && read_plain_register()) {
        ++operand_;
        continue;
      }
      if (c == '{') {
        read_vector();
      } else if (c == '[') {
        read_address();
      } else if (c == '(' && is_call &&
                 (operand_ == 0 || (items_.back().kind != Kind::kList && operand_ <= 2))) {
        read_list();
      } else {
        read_scalar();
      }
      if (in_.peek() == '|') read_second_result();
      ++operand_;
    } while (in_.take(','));
  }

 private:
  [[noreturn]] void refuse_length() const {
    in_.fail(fmt::format("an instruction has more than {} values", kMostItems));
  }

  Item& add(Kind kind) {
    if (items_.size() == kMostItems) refuse_length();
    Item& item = items_.emplace_back();
    item.kind = kind;
    item.operand = operand_;
    return item;
  }

  void read_punctuation(char c) {
    if (!in_.take(c)) in_.expected(c == '}' ? "',' or '}'" : "']'");
    add(Kind::kPunctuation).sign = c;
  }

  bool at_name() { return starts_name(in_.peek()) && (in_.ahead() != 'W' || !Lexer(in_).take("WARP_SZ")); }

  /// The commonest operand by far: a declared name, straight before a comma or semicolon.
  bool read_plain_register() {
    const std::string_view rest = in_.rest();
    std::size_t length = 1;
    while (length < rest.size() && continues_name(rest[length])) ++length;
    if (length == 1 || length == rest.size() || (rest[length] != ',' && rest[length] != ';')) return false;
    add_name({rest.data(), length}, symbols_.find({rest.data(), length}));
    in_.advance(length);
    return true;
  }

  Item& add_name(std::string_view name, Symbol symbol) {
    Item& item = add(symbol.kind);
    item.type = symbol.type;
    item.lanes = symbol.lanes;
    item.text = name;
    return item;
  }

  Item& read_name() {
    const std::string_view name = in_.name("a register");
    if (name.size() == 1 && name[0] == '%') in_.fail("'%' alone is no name");
    Item& item =
        add_name(name, name.size() == 1 && name[0] == '_' ? Symbol{Kind::kSink} : symbols_.find(name));
    if (in_.peek() != '.') return item;
    item.suffix = in_.dotted();
    if (item.lanes > 1 && item.suffix.size() == 2 && text::contains("xyzwrgba", item.suffix.substr(1))) {
      item.lanes = 1;
      item.suffix = {};
    }
    return item;
  }

  void read_number() {
    const char c = in_.peek();
    if (c == ',' || c == ';' || c == '}' || c == ']' || c == 0) in_.expected("an operand");
    const char* const start = in_.position();
    const Constant constant = read_constant(in_);
    Item& item = add(constant.kind == Constant::kInteger  ? Kind::kInteger
                     : constant.kind == Constant::kSingle ? Kind::kSingle
                                                          : Kind::kDouble);
    item.value = constant.value;
    item.text = in_.since(start);
  }

  /// What may follow `+`: inline assembly has a placeholder for the constant.
  void read_offset() {
    if (!at_name()) {
      read_integer(in_);
      return;
    }
    const std::string_view name = in_.name();
    if (name.size() < 2 || (name[0] != '%' && name[0] != '$') || !is_digit(name[1])) {
      in_.fail(
          fmt::format("only a constant can be added to an address, not '{}'", text::printable(name, 40)));
    }
  }

  void read_scalar() {
    char sign = in_.peek();
    if (sign == '!' || sign == '-') {
      const Lexer before = in_;
      in_.advance();
      if (!at_name()) in_ = before;
    } else {
      sign = 0;
    }
    if (!at_name()) return read_number();
    Item& item = read_name();
    item.sign = sign;
    if (item.kind == Kind::kSink && (operand_ != 0 || sign != 0)) in_.fail("'_' can only stand for a result");
    if (sign != 0 || !item.suffix.empty() || item.kind == Kind::kSink) return;
    if (in_.take('+')) {
      item.offset = true;
      read_offset();
    } else if (in_.take('[')) {
      item.indexed = true;
      if (at_name()) in_.name();
      if (in_.peek() != ']') read_integer(in_);
      in_.expect(']');
    }
  }

  void read_second_result() {
    const bool after_sink = items_.back().kind == Kind::kSink;
    read_punctuation('|');
    if (read_name().kind == Kind::kSink && after_sink) in_.fail("only one of two results can be '_'");
  }

  void read_vector() {
    read_punctuation('{');
    do {
      if (at_name()) {
        read_name();
      } else {
        read_number();
      }
    } while (in_.take(','));
    read_punctuation('}');
  }

  void read_plain_name() {
    const Item& item = read_name();
    if (item.kind == Kind::kSink || !item.suffix.empty())
      in_.fail("an address is a plain name or a constant");
  }

  void read_address() {
    read_punctuation('[');
    const bool named = at_name();
    if (named) {
      read_plain_name();
    } else {
      read_number();
    }
    if (named && in_.peek() == '-') in_.fail("write a negative offset as [a+-4]");
    if (named && in_.take('+')) {
      items_.back().offset = true;
      read_offset();
    } else {
      while (named && in_.take(',')) {
        if (in_.peek() == '{') {
          read_vector();
        } else {
          read_plain_name();
        }
      }
    }
    read_punctuation(']');
    if (in_.peek() == '.') items_.back().suffix = in_.dotted();
  }

  /// One item, whose `text` is any member that is undeclared.
  void read_list() {
    in_.advance();
    const std::size_t count = items_.size() + 1;
    add(Kind::kList);
    if (in_.take(')')) return;
    do {
      read_scalar();
      if (items_.back().kind == Kind::kUndeclared) items_[count - 1].text = items_.back().text;
      items_.resize(count);

    } while (in_.take(','));
    in_.expect(')');
  }

  Lexer& in_;
  const SymbolTable& symbols_;
  std::vector<Item>& items_;
  std::uint16_t operand_ = 0;
};

}  // namespace

void read_instruction(Lexer& in, const SymbolTable& symbols, std::string_view opcode,
                      Instruction& instruction) {
  in.skip_modifiers();
  instruction.mnemonic = in.since(opcode.data());
  const auto at_modifier = [&] { return in.peek() == '.' && continues_name(in.ahead(1)); };
  if (at_modifier()) {
    instruction.joined = instruction.mnemonic;
    while (at_modifier()) instruction.joined += in.dotted();
    instruction.mnemonic = instruction.joined;
  }
  instruction.items.clear();
  const char* const start = in.position();
  if (in.ahead() != ';' && in.ahead() != 0)
    OperandReader(in, symbols, instruction.items).read_all(opcode == "call");
  instruction.operands = in.since(start);
}

}  // namespace gpuatlas::ptx
