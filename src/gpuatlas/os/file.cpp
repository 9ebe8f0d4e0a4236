#include "gpuatlas/os/file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <csignal>
#include <optional>

#include "gpuatlas/base/error.hpp"
#include "gpuatlas/base/text.hpp"
#include "gpuatlas/os/interrupt.hpp"

namespace gpuatlas::os {
namespace fs = std::filesystem;
namespace {

BadInput failure(std::string_view verb, const fs::path& path, std::error_code code) {
  return BadInput(fmt::format("cannot {} {}: {}", verb, text::printable(path.string()), code.message()));
}

/// Holds signals back, so that none ends the program between a temporary file and its renaming.
class SignalsHeld {
 public:
  SignalsHeld() {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before_);
  }
  SignalsHeld(const SignalsHeld&) = delete;
  SignalsHeld& operator=(const SignalsHeld&) = delete;
  ~SignalsHeld() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

bool is_open_as(int descriptor, const fs::path& path) {
  struct stat open {};
  struct stat named {};
  return ::fstat(descriptor, &open) == 0 && ::stat(path.c_str(), &named) == 0 && S_ISREG(named.st_mode) &&
         open.st_dev == named.st_dev && open.st_ino == named.st_ino;
}

/// The descriptor of standard output or standard error, if the shell pointed it to this file.
std::optional<int> redirection_to(const fs::path& path) {
  for (const int descriptor : {STDOUT_FILENO, STDERR_FILENO}) {
    if (is_open_as(descriptor, path)) return descriptor;
  }
  return std::nullopt;
}

/// A device, a pipe, or a descriptor that the caller opened.
bool is_stream(const fs::path& path) {
  std::error_code ignored;
  return fs::is_other(path, ignored) || path.parent_path() == "/dev/fd" ||
         path.parent_path() == "/proc/self/fd";
}

/// Renaming needs no right to the file itself, and root has every right, so the mode is looked at too.
void refuse_read_only(const fs::path& path) {
  if (!fs::exists(path)) return;
  constexpr fs::perms kAnyWrite = fs::perms::owner_write | fs::perms::group_write | fs::perms::others_write;
  if ((fs::status(path).permissions() & kAnyWrite) != fs::perms::none && ::access(path.c_str(), W_OK) == 0)
    return;
  throw BadInput(fmt::format("cannot write {}: it is read-only", text::printable(path.string())),
                 "name another file, or remove this one first");
}

}  // namespace

InputStream::InputStream(const fs::path& path) try
    : path_(path), file_(path == "-" ? ::dup(STDIN_FILENO) : ::open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
} catch (const std::system_error& error) {
  throw failure("read", path, error.code());
}

std::size_t InputStream::size() const {
  struct stat status {};
  const bool regular = ::fstat(file_.get(), &status) == 0 && S_ISREG(status.st_mode);
  return regular ? static_cast<std::size_t>(status.st_size) : 0;
}

std::size_t InputStream::read(std::span<char> out) {
  std::size_t filled = 0;
  while (filled < out.size()) {
    const ssize_t got = ::read(file_.get(), out.data() + filled, out.size() - filled);
    const std::error_code error(errno, std::generic_category());
    throw_if_interrupted();
    if (got == 0) break;
    if (got < 0 && error != std::errc::interrupted) throw failure("read", path_, error);
    if (got > 0) filled += static_cast<std::size_t>(got);
  }
  return filled;
}

std::string InputStream::read_all(std::size_t limit) try {
  constexpr std::size_t kFirstStep = 64 << 10;
  const auto too_long = [&] {
    return BadInput(fmt::format("{} is longer than the limit of {} MiB", text::printable(input_name(path_)),
                                limit >> 20));
  };
  const std::size_t expected = size();
  if (expected > limit) throw too_long();
  std::string bytes;
  // Asking for a byte more than is expected finds the end of a regular file in one step.
  for (std::size_t step = expected != 0 ? expected + 1 : kFirstStep; bytes.size() < limit;
       step = bytes.size()) {
    const std::size_t held = bytes.size();
    bytes.resize(std::min(held + step, limit));
    const std::size_t got = read(std::span(bytes).subspan(held));
    if (held + got == bytes.size()) continue;
    bytes.resize(held + got);
    return bytes;
  }
  if (char more = 0; read({&more, 1}) != 0) throw too_long();
  return bytes;
} catch (const std::bad_alloc&) {
  throw BadInput(
      fmt::format("{} is too long for the memory that is left", text::printable(input_name(path_))));
}

std::string read_file(const fs::path& path, std::size_t limit) { return InputStream(path).read_all(limit); }

std::string input_name(const fs::path& path) { return path == "-" ? "standard input" : path.string(); }

bool is_folder(const fs::path& path) {
  std::error_code ignored;
  return path != "-" && fs::is_directory(path, ignored);
}

bool is_same_file(const fs::path& input, const fs::path& output) {
  if (input == "-") return is_open_as(STDIN_FILENO, output);
  std::error_code ignored;
  return fs::is_regular_file(input, ignored) && fs::equivalent(input, output, ignored);
}

void write_file(const fs::path& path, std::string_view bytes) try {
  if (const std::optional<int> descriptor = redirection_to(path))
    return Descriptor(::dup(*descriptor)).write(bytes);
  if (is_stream(path)) return Descriptor(::open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC)).write(bytes);
  refuse_read_only(path);
  const fs::path real = fs::weakly_canonical(path);
  const std::string temporary = fmt::format("{}.{}.tmp", real.string(), ::gettid());
  const SignalsHeld held;
  try {
    Descriptor(::open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666)).write(bytes);
    if (fs::exists(real)) fs::permissions(temporary, fs::status(real).permissions());
    fs::rename(temporary, real);
  } catch (const std::system_error&) {
    ::unlink(temporary.c_str());
    throw;
  }
} catch (const std::system_error& error) {
  throw failure("write", path, error.code());
}

void require_writable(const fs::path& path) try {
  if (redirection_to(path) || is_stream(path)) return;
  if (path.empty() || fs::is_directory(path)) throw std::system_error(EISDIR, std::generic_category());
  refuse_read_only(path);
  if (::access((fs::absolute(path).parent_path() / ".").c_str(), W_OK) != 0) {
    throw std::system_error(errno, std::generic_category());
  }
} catch (const std::system_error& error) {
  throw failure("write", path, error.code());
}

}  // namespace gpuatlas::os
