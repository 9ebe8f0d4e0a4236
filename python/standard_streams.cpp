// Debian's static libbz2 reads stdin, stdout and stderr in a way that only a program may, not a shared
// library. The linker's --wrap points every such use in this module to these copies, which it may read in
// that way.
#include <cstdio>

extern "C" {
extern std::FILE* __real_stdin;
extern std::FILE* __real_stdout;
extern std::FILE* __real_stderr;

std::FILE* __wrap_stdin = nullptr;
std::FILE* __wrap_stdout = nullptr;
std::FILE* __wrap_stderr = nullptr;
}

namespace {

/// Runs before the other initialisers, as the C++ runtime's use the streams.
[[gnu::constructor(101)]] void copy_standard_streams() {
  __wrap_stdin = __real_stdin;
  __wrap_stdout = __real_stdout;
  __wrap_stderr = __real_stderr;
}

}  // namespace
