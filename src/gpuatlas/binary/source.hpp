#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>

#include "gpuatlas/base/bytes.hpp"
#include "gpuatlas/base/error.hpp"

namespace gpuatlas::binary {

/// A file asks for more memory or work than real ones do.
class TooLarge : public BadInput {
 public:
  using BadInput::BadInput;
};

/// The bytes that reading one file may touch or unpack, whatever is nested in it. It keeps the cost linear
/// in the file's size, so bombs and looping tables end in a refusal.
class Budget {
 public:
  static constexpr std::uint64_t kFloor = 1'000'000'000;
  static constexpr std::uint64_t kPerByte = 100;

  explicit Budget(std::uint64_t file_size) : limit_(kFloor + kPerByte * file_size) {}

  /// For a pipe, whose size shows only as it is read.
  void allow_for(std::uint64_t more_input) { limit_ += kPerByte * more_input; }

  /// Both throw `TooLarge`; `foresee` spends nothing.
  void spend(std::uint64_t bytes);
  void foresee(std::uint64_t bytes) const;

 private:
  std::uint64_t limit_;
  std::atomic<std::uint64_t> spent_ = 0;
};

/// What a member of an archive costs in a `Budget`, so that their number is bounded too.
inline constexpr std::uint64_t kMemberCost = 1024;

/// The size of a stream until its end has been read.
inline constexpr std::uint64_t kUnknownSize = std::uint64_t{1} << 62;

/// Bytes that are in memory, or that are unpacked as they are read. Readers go forward wherever they can,
/// so the same code serves a mapped file, a member of a wheel and a pipe.
class Source {
 public:
  /// What it takes to read bytes again.
  enum class Access : std::uint8_t {
    random,   ///< Nothing: views stay valid, and threads may share the source.
    restart,  ///< Beyond the bytes that are held, unpacking from the start again.
    forward,  ///< Beyond the bytes that are held, it is not possible.
  };

  Source(std::uint64_t size, Budget& budget, Access access) : size_(size), budget_(budget), access_(access) {}
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;
  virtual ~Source() = default;

  std::uint64_t size() const { return size_; }
  Budget& budget() const { return budget_; }
  Access access() const { return access_; }

  /// `length` bytes, and what follows them if it is at hand. Fewer come only where a stream of unknown size
  /// ends. The view lasts until the next call.
  virtual std::string_view at_least(std::uint64_t offset, std::uint64_t length) = 0;

  /// The first offset that can be read without going back over a stream.
  virtual std::uint64_t oldest_held() const { return 0; }

  /// Asks that this many bytes stay held behind each read.
  virtual void keep_history(std::uint64_t /*bytes*/) {}

  /// These bytes have been read, and are unlikely to be read again.
  virtual void release(std::uint64_t /*offset*/, std::uint64_t /*length*/) const {}

 protected:
  void set_size(std::uint64_t size) { size_ = size; }

 private:
  std::uint64_t size_;
  Budget& budget_;
  Access access_;
};

/// Given the parts of a mapped file that have been read, to keep the resident size small. May be empty.
using Release = std::function<void(std::string_view)>;

class MemorySource final : public Source {
 public:
  MemorySource(std::string_view bytes, Budget& budget, Release release = {})
      : Source(bytes.size(), budget, Access::random), bytes_(bytes), release_(std::move(release)) {}
  std::string_view at_least(std::uint64_t offset, std::uint64_t) override { return bytes_.substr(offset); }
  void release(std::uint64_t offset, std::uint64_t length) const override {
    if (release_) release_(bytes_.substr(offset, length));
  }

 private:
  std::string_view bytes_;
  Release release_;
};

/// A checked range of a source. What it returns lasts until the source is next read.
class Region {
 public:
  explicit Region(Source& source) : source_(&source), size_(source.size()) {}

  std::uint64_t start() const { return start_; }
  /// Of the rest of a stream of unknown size, this is too large until the end has been read.
  std::uint64_t size() const { return size_ != kUnknownSize ? size_ : source_->size() - start_; }
  /// Reads a stream of unknown size to its end.
  std::uint64_t final_size() const;
  Budget& budget() const { return source_->budget(); }
  bool in_memory() const { return source_->access() == Source::Access::random; }
  bool forward_only() const { return source_->access() == Source::Access::forward; }
  /// Whether a read at `offset` does not go back over a stream.
  bool holds(std::uint64_t offset) const { return start_ + offset >= source_->oldest_held(); }

  /// These throw `BadInput`, saying that `what` is cut off.
  Region sub(std::uint64_t offset, std::uint64_t length, std::string_view what) const;
  Bytes read(std::uint64_t offset, std::uint64_t length, std::string_view what) const;

  /// Everything from `offset`.
  Region from(std::uint64_t offset) const;
  /// The first `most` bytes, or fewer if it is shorter.
  Bytes head(std::uint64_t most) const;
  /// What is at hand from `offset`: `least` bytes or more, unless the region ends first.
  std::string_view chunk(std::uint64_t offset, std::uint64_t least = 1) const;
  std::optional<std::uint64_t> find(std::string_view needle, std::uint64_t offset = 0) const;

  /// The largest stretch of a stream that is held for reads in any order.
  static constexpr std::uint64_t kMostHeld = 32 << 20;

  /// Before reads in any order: keeps a packed region of up to `kMostHeld` bytes unpacked.
  void hold() const;
  /// Before a pass that may look back: keeps that much behind it, if the stream cannot be read again.
  void keep_history() const;

  /// Called as a pass moves on to `offset`: now and then releases what lies between `mark` and there.
  void release_behind(std::uint64_t& mark, std::uint64_t offset) const;

  [[noreturn]] void damaged(std::string_view what, std::uint64_t offset = 0) const {
    throw_damaged(what, start_ + offset);
  }

 private:
  Source* source_;
  std::uint64_t start_ = 0;
  std::uint64_t size_;
};

}  // namespace gpuatlas::binary
