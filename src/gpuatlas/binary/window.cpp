#include "gpuatlas/binary/window.hpp"

#include <algorithm>
#include <cstring>

#include "gpuatlas/os/interrupt.hpp"

namespace gpuatlas::binary {
namespace {

constexpr std::uint64_t kFirstStep = 4 << 10;
constexpr std::uint64_t kLargestStep = 128 << 10;
constexpr std::uint64_t kSmallestWindow = 6 << 20;
constexpr std::uint64_t kLongestRead = 256 << 20;

}  // namespace

void Window::make_room(std::uint64_t offset, std::uint64_t length, std::size_t step) {
  if (end_ - begin_ + step <= capacity_) return;
  const std::size_t needed = std::min(size(), std::max(kSmallestWindow, length + 2 * history_));
  const std::uint64_t oldest_needed = std::min(offset, end_);
  const std::uint64_t keep_from = std::max(begin_, oldest_needed - std::min(oldest_needed, history_));
  const char* const kept = bytes_.get() + (keep_from - begin_);
  if (needed > capacity_) {
    auto larger = std::make_unique_for_overwrite<char[]>(needed);
    std::copy_n(kept, end_ - keep_from, larger.get());
    bytes_ = std::move(larger);
    capacity_ = needed;
  } else {
    std::memmove(bytes_.get(), kept, end_ - keep_from);
  }
  begin_ = keep_from;
}

std::string_view Window::at_least(std::uint64_t offset, std::uint64_t length) {
  if (length > kLongestRead) throw TooLarge("a table inside packed data is over the limit of 256 MiB");
  if (failure_) std::rethrow_exception(failure_);
  if (offset < begin_) {
    rewind();
    begin_ = end_ = 0;
  }
  while (end_ < std::min(offset + length, size())) {
    os::throw_if_interrupted();
    const std::size_t step = std::min(size() - end_, std::clamp(end_, kFirstStep, kLargestStep));
    budget().spend(step);
    make_room(offset, length, step);
    try {
      const std::size_t count = produce({bytes_.get() + (end_ - begin_), step});
      end_ += count;
      if (count < step) set_size(end_);
    } catch (const Error&) {
      failure_ = std::current_exception();
      throw;
    }
  }
  if (offset >= end_) return {};
  return {bytes_.get() + (offset - begin_), end_ - offset};
}

ForwardStream::ForwardStream(Producer producer, std::optional<std::uint64_t> size, Budget& budget)
    : Window(size.value_or(kUnknownSize), budget, Access::forward), producer_(std::move(producer)) {
  constexpr std::uint64_t kShortStream = 4 << 20;
  if (size) {
    budget.foresee(*size);
  } else {
    at_least(0, kShortStream + 1);
  }
}

std::size_t ForwardStream::produce(std::span<char> out) {
  const std::size_t count = producer_(out);
  if (count < out.size() && size() != kUnknownSize)
    throw_damaged("a member ends before its stated size", produced() + count);
  return count;
}

void ForwardStream::rewind() {
  throw CannotTell("its tables lie too far apart to be read in one pass", "unpack it and name the folder");
}

void ForwardStream::finish() {
  if (size() != 0) at_least(size() - 1, 1);
}

}  // namespace gpuatlas::binary
