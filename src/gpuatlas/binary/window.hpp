#pragma once

#include <algorithm>
#include <cstdint>
#include <exception>
#include <functional>
#include <memory>
#include <optional>
#include <span>

#include "gpuatlas/binary/source.hpp"

// Streams as sources: only a window of a few megabytes is held at a time.
namespace gpuatlas::binary {

/// A stream that is produced only as far as it is read. Once that has failed, every later read fails alike,
/// so a caller who caught an error in the contents can tell, by reading on, whether the stream itself is
/// sound.
class Window : public Source {
 public:
  using Source::Source;

  std::string_view at_least(std::uint64_t offset, std::uint64_t length) final;
  std::uint64_t oldest_held() const final { return begin_; }
  void keep_history(std::uint64_t bytes) final { history_ = std::max(history_, bytes); }

 protected:
  /// Fills `out` with the next bytes, unless the stream ends first, and returns the count.
  virtual std::size_t produce(std::span<char> out) = 0;
  /// Makes `produce` start from the first byte again.
  virtual void rewind() = 0;

  std::uint64_t produced() const { return end_; }

 private:
  void make_room(std::uint64_t offset, std::uint64_t length, std::size_t step);

  /// The default is enough to go back from an ELF file's section table to the names before it.
  std::uint64_t history_ = 1 << 20;
  std::unique_ptr<char[]> bytes_;
  std::size_t capacity_ = 0;
  std::uint64_t begin_ = 0;  ///< The window holds these bytes of the stream.
  std::uint64_t end_ = 0;
  std::exception_ptr failure_;
};

/// A stream that can be read only once: a pipe, or a member of a tar file.
class ForwardStream final : public Window {
 public:
  using Producer = std::function<std::size_t(std::span<char>)>;

  /// Without a `size`, enough is read at once for a short stream to show its size.
  ForwardStream(Producer producer, std::optional<std::uint64_t> size, Budget& budget);

  /// Reads the rest.
  void finish();

 private:
  std::size_t produce(std::span<char> out) override;
  void rewind() override;

  Producer producer_;
};

}  // namespace gpuatlas::binary
