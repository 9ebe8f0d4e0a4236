#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gpuatlas::cli {

enum Exit : int { kYes = 0, kNo = 1, kBadInput = 2, kCannotTell = 3 };

/// An option or a positional argument. Parsing, help, completion and the man page all read these.
struct Parameter {
  /// `--match`, `-o,--output`, or a positional's name in capitals.
  std::string_view names;
  /// The placeholder for an option's value (`FILE`); empty for a flag or a positional.
  std::string_view value;
  std::string_view help;
  bool required = false;
  bool repeats = false;
  bool writes = false;  ///< It names a file that the command writes.

  bool positional() const { return !names.starts_with('-'); }
  /// What `Arguments` knows it by: the last of its names.
  std::string_view key() const { return names.substr(names.rfind(',') + 1); }
};

/// An option that names a file to write.
constexpr Parameter output_option(std::string_view names, std::string_view help) {
  return {.names = names, .value = "FILE", .help = help, .writes = true};
}

/// What the user typed, by `Parameter::key()`.
class Arguments {
 public:
  using Values = std::map<std::string_view, std::vector<std::string>>;
  explicit Arguments(Values values) : values_(std::move(values)) {}

  const std::vector<std::string>& all(std::string_view key) const { return values_.at(key); }
  bool has(std::string_view key) const { return !all(key).empty(); }
  std::optional<std::string> get(std::string_view key) const;
  /// Throws `BadInput` unless the value is a whole number from `least` to `most`.
  std::optional<std::int64_t> integer(std::string_view key, std::int64_t least, std::int64_t most) const;
  bool json() const { return has("--json"); }

 private:
  Values values_;
};

struct Command {
  std::string_view name;
  std::string_view summary;
  std::vector<Parameter> parameters;       ///< `--json` is added to every command.
  std::vector<std::string_view> examples;  ///< Each without the program's name.
  Exit (*run)(const Arguments&);
  /// The one positional may begin with a dash, as compiler flags do: it takes every word that is no option.
  bool takes_dashed_words = false;
};

/// Each file in commands/ adds its command with one of these at namespace scope.
class Registration {
 public:
  explicit Registration(Command (*describe)()) noexcept;
};

/// Sorted by name.
std::vector<Command> all_commands();

}  // namespace gpuatlas::cli
