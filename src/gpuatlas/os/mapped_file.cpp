#include "gpuatlas/os/mapped_file.hpp"

#include <fmt/format.h>
#include <sys/mman.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstdint>
#include <mutex>

#include "gpuatlas/base/error.hpp"
#include "gpuatlas/base/text.hpp"

namespace gpuatlas::os {
namespace {

/// Up to this size, a copy costs less than a mapping.
constexpr std::size_t kLargestCopied = 64 << 10;

/// The addresses of a live mapping, in a form that a signal handler may read.
struct MappedRange {
  std::atomic<bool> taken = false;
  std::atomic<std::uintptr_t> begin = 0;
  std::atomic<std::uintptr_t> end = 0;
  std::atomic<bool> lost_pages = false;
};

std::array<MappedRange, 1024> mapped_ranges;
std::mutex handler_mutex;
std::size_t live_mappings = 0;
struct sigaction earlier_bus_action;
const std::uintptr_t kPageSize = static_cast<std::uintptr_t>(::getpagesize());

/// Reading past the end of a mapped file raises SIGBUS. This puts zeros there, so that the reader goes on.
void on_bus_error(int /*signal*/, siginfo_t* info, void* /*context*/) {
  const auto address = reinterpret_cast<std::uintptr_t>(info->si_addr);
  for (MappedRange& range : mapped_ranges) {
    if (address < range.begin || address >= range.end) continue;
    range.lost_pages = true;
    const std::uintptr_t page = address - address % kPageSize;
    if (::mmap(reinterpret_cast<void*>(page), range.end - page, PROT_READ,
               MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) != MAP_FAILED) {
      return;
    }
  }
  // The fault is not ours. It happens again on return, for the handler that was there before.
  ::sigaction(SIGBUS, &earlier_bus_action, nullptr);
}

/// A mapped file, guarded by `on_bus_error`. It is empty if the file cannot be mapped.
class Mapping {
 public:
  Mapping(int descriptor, std::size_t size) {
    for (MappedRange& range : mapped_ranges) {
      if (range.taken.exchange(true)) continue;
      void* const start = ::mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
      if (start == MAP_FAILED) {
        range.taken = false;
      } else {
        guard(range, {static_cast<const char*>(start), size});
      }
      return;
    }
  }
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;

  ~Mapping() {
    if (range_ == nullptr) return;
    range_->end = 0;
    ::munmap(const_cast<char*>(bytes_.data()), bytes_.size());
    range_->taken = false;
    const std::lock_guard lock(handler_mutex);
    if (--live_mappings == 0) ::sigaction(SIGBUS, &earlier_bus_action, nullptr);
  }

  std::string_view bytes() const { return bytes_; }
  bool lost_pages() const { return range_->lost_pages; }

 private:
  void guard(MappedRange& range, std::string_view bytes) {
    range_ = &range;
    bytes_ = bytes;
    range.lost_pages = false;
    range.begin = reinterpret_cast<std::uintptr_t>(bytes.data());
    range.end = range.begin + bytes.size();
    const std::lock_guard lock(handler_mutex);
    if (live_mappings++ != 0) return;
    struct sigaction action {};
    action.sa_sigaction = on_bus_error;
    action.sa_flags = SA_SIGINFO;
    ::sigaction(SIGBUS, &action, &earlier_bus_action);
  }

  MappedRange* range_ = nullptr;
  std::string_view bytes_;
};

void release_pages(std::string_view part) {
  const std::size_t into_page = reinterpret_cast<std::uintptr_t>(part.data()) % kPageSize;
  ::madvise(const_cast<char*>(part.data()) - into_page, part.size() + into_page, MADV_DONTNEED);
}

}  // namespace

void with_bytes(InputStream& input, const std::function<void(std::string_view, const ReleasePages&)>& use) {
  const std::size_t size = input.size();
  if (size <= kLargestCopied) return use(input.read_all(kLongestHeldPipe), {});
  const Mapping mapping(input.descriptor(), size);
  if (mapping.bytes().empty()) return use(input.read_all(kLongestHeldPipe), {});

  const auto require_whole = [&] {
    if (!mapping.lost_pages() && input.size() >= size) return;
    throw BadInput(fmt::format("{} shrank while it was read", text::printable(input_name(input.path()))),
                   "wait until whatever writes it has finished");
  };
  try {
    use(mapping.bytes(), release_pages);
  } catch (const Error&) {
    require_whole();
    throw;
  }
  require_whole();
}

}  // namespace gpuatlas::os
