#include "cli/terminal.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "gpuatlas/base/error.hpp"

namespace gpuatlas::cli {

render::Style output_style() {
  winsize size{};
  if (::ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0) return {};
  const char* const no_colour = std::getenv("NO_COLOR");
  const char* const terminal = std::getenv("TERM");
  const bool dumb = terminal != nullptr && std::string_view(terminal) == "dumb";
  return {.colour = (no_colour == nullptr || *no_colour == '\0') && !dumb, .width = size.ws_col};
}

void write_output(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0) return;
  // A closed pipe means that the reader has seen enough.
  if (errno != EPIPE) throw BadInput(fmt::format("cannot write the output: {}", std::strerror(errno)));
}

void write_error(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stderr); }

void write_json(render::Json value) {
  // Kept until the program ends: taking a large value apart costs as much as printing it.
  static const render::Json* volatile kept = nullptr;
  kept = new render::Json(std::move(value));
  constexpr std::size_t kLongList = 2000;  // No one reads that unaided, so it is not indented.
  const bool long_list = std::any_of(kept->begin(), kept->end(),
                                     [](const render::Json& member) { return member.size() > kLongList; });
  write_output(render::dump(*kept, long_list ? -1 : 2));
  write_output("\n");
}

ProgressLine::~ProgressLine() {
  if (shown_) write_error("\r\x1b[K");
}

Progress ProgressLine::callback() {
  if (::isatty(STDERR_FILENO) == 0) return {};
  return [this](std::size_t done, std::size_t total) {
    const std::lock_guard lock(mutex_);
    if (Clock::now() < next_ || total == 0) return;
    next_ = Clock::now() + std::chrono::milliseconds(100);
    shown_ = true;
    write_error(fmt::format("\r{} {}%\x1b[K", label_, done * 100 / total));
  };
}

}  // namespace gpuatlas::cli
