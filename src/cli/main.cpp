#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>

#include "cli/complete.hpp"
#include "cli/help.hpp"
#include "cli/parse.hpp"
#include "cli/terminal.hpp"
#include "gpuatlas/base/error.hpp"
#include "gpuatlas/base/text.hpp"
#include "gpuatlas/base/version.hpp"
#include "gpuatlas/os/file.hpp"

namespace gpuatlas::cli {
namespace {

using Words = std::vector<std::string>;

bool has_word(const Words& words, std::string_view word) {
  return std::find(words.begin(), words.end(), word) != words.end();
}

const Command& find_command(const std::vector<Command>& commands, std::string_view name) {
  std::vector<std::string> names;
  for (const Command& command : commands) {
    if (command.name == text::lower(name)) return command;
    names.emplace_back(command.name);
  }
  const std::vector<std::string> close = text::nearest(name, names, 1);
  throw BadInput(fmt::format("'{}' is not a command", text::printable(name)),
                 close.empty() ? "see `gpuatlas --help`" : fmt::format("did you mean `{}`?", close[0]));
}

/// Refuses, before any work is done, an output that cannot be written or that another argument names.
void require_safe_output(const Command& command, const Arguments& arguments, const Parameter& option) {
  const std::string output = arguments.get(option.key()).value_or("-");
  if (output == "-") return;
  for (const Parameter& other : command.parameters) {
    for (const std::string& input : arguments.all(other.key())) {
      if (other.key() == option.key() || !os::is_same_file(input, output)) continue;
      throw BadInput(fmt::format("{} would replace {}, which is also given as {}", option.key(),
                                 text::printable(output), other.key()),
                     "name another file");
    }
  }
  os::require_writable(output);
}

/// Keeps a closed standard stream from being reused for a file. Using the stream still fails.
void occupy_closed_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (::fcntl(stream, F_GETFD) < 0) ::open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
  }
}

Exit run(Words words) {
  if (words == Words{"--version"}) {
    write_output(fmt::format("{}\n", library_version()));
    return kYes;
  }
  if (words.size() > 1 && words[0] == kCompleteWord) {
    write_output(completions(all_commands(), std::span(words).subspan(1)));
    return kYes;
  }
  const bool help =
      has_word(words, "--help") || has_word(words, "-h") || (!words.empty() && words[0] == "help");
  if (help && words[0] == "help") words.erase(words.begin());
  if (words.size() > 1 && words[0] == "--json") std::swap(words[0], words[1]);
  const std::vector<Command> commands = all_commands();
  if (words.empty() || (help && words[0].starts_with('-'))) {
    write_output(program_help(commands, output_style()));
    return help ? kYes : kBadInput;
  }
  const Command& command = find_command(commands, words[0]);
  if (help) {
    write_output(command_help(command, output_style()));
    return kYes;
  }
  const Arguments arguments = parse_arguments(command, {words.begin() + 1, words.end()});
  for (const Parameter& parameter : command.parameters) {
    if (parameter.writes) require_safe_output(command, arguments, parameter);
  }
  return command.run(arguments);
}

Exit report(const Words& words, Exit exit, const std::string& cause, const std::string& fix) {
  write_error(fmt::format("gpuatlas: {}\n", cause));
  if (!fix.empty()) write_error(fmt::format("  {}\n", fix));
  if (has_word(words, "--json")) {
    std::puts(render::dump({{"error", {{"cause", cause}, {"fix", fix}}}}).c_str());
  }
  return exit;
}

/// Runs once the work has ended its children and removed its files, or before it made any.
extern "C" void on_interrupt(int signal) {
  constexpr std::string_view message = "gpuatlas: interrupted\n";
  [[maybe_unused]] const ssize_t written = ::write(STDERR_FILENO, message.data(), message.size());
  ::_exit(128 + signal);
}

}  // namespace
}  // namespace gpuatlas::cli

int main(int argc, char** argv) {
  using namespace gpuatlas;
  cli::occupy_closed_streams();
  std::signal(SIGINT, cli::on_interrupt);
  std::signal(SIGPIPE, SIG_IGN);
  const cli::Words words(argv + 1, argv + argc);
  try {
    return cli::run(words);
  } catch (const BadInput& error) {
    return cli::report(words, cli::kBadInput, error.what(), error.fix());
  } catch (const Error& error) {
    return cli::report(words, cli::kCannotTell, error.what(), error.fix());
  } catch (const std::exception& error) {
    return cli::report(words, cli::kCannotTell, error.what(), "");
  }
}
