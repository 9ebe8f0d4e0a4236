#include "gpuatlas/binary/source.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

namespace gpuatlas::binary {

void Budget::foresee(std::uint64_t bytes) const {
  if (fits(spent_.load(std::memory_order_relaxed), bytes, limit_)) return;
  throw TooLarge(fmt::format("it unpacks to more than the limit of 1 GB plus {} times its size, as a "
                             "decompression bomb or a corrupt header would",
                             kPerByte),
                 "if you trust the file, unpack it and name the folder");
}

void Budget::spend(std::uint64_t bytes) {
  foresee(bytes);
  spent_.fetch_add(bytes, std::memory_order_relaxed);
}

Region Region::sub(std::uint64_t offset, std::uint64_t length, std::string_view what) const {
  const std::uint64_t whole = size();
  if (!fits(offset, length, whole)) {
    damaged(fmt::format("{} is cut off: {} bytes are stated and {} remain", what, length,
                        whole - std::min(offset, whole)),
            std::min(offset, whole));
  }
  Region part = *this;
  part.start_ += offset;
  part.size_ = length;
  return part;
}

Region Region::from(std::uint64_t offset) const {
  Region rest = sub(offset, size() - std::min(offset, size()), "the file");
  if (source_->size() == kUnknownSize && size_ == kUnknownSize) rest.size_ = kUnknownSize;
  return rest;
}

std::uint64_t Region::final_size() const {
  if (size_ == kUnknownSize && source_->size() == kUnknownSize) source_->at_least(kUnknownSize - 1, 1);
  return size();
}

Bytes Region::read(std::uint64_t offset, std::uint64_t length, std::string_view what) const {
  const std::uint64_t start = sub(offset, length, what).start_;
  budget().spend(length);
  const std::string_view bytes = length == 0 ? std::string_view() : source_->at_least(start, length);
  if (bytes.size() < length) throw_damaged(fmt::format("{} is cut off", what), source_->size());
  return Bytes(bytes.substr(0, length), start);
}

Bytes Region::head(std::uint64_t most) const {
  const std::string_view bytes = most == 0 ? std::string_view() : chunk(0, most).substr(0, most);
  budget().spend(bytes.size());
  return Bytes(bytes, start_);
}

std::string_view Region::chunk(std::uint64_t offset, std::uint64_t least) const {
  const std::uint64_t whole = size();
  if (offset >= whole) return {};
  const std::uint64_t wanted = std::min(least, whole - offset);
  const std::string_view bytes = source_->at_least(start_ + offset, wanted).substr(0, whole - offset);
  if (bytes.size() < wanted && size_ != kUnknownSize) throw_damaged("the file is cut off", source_->size());
  return bytes;
}

std::optional<std::uint64_t> Region::find(std::string_view needle, std::uint64_t offset) const {
  while (fits(offset, needle.size(), size())) {
    const std::string_view part = chunk(offset, needle.size());
    if (part.size() < needle.size()) break;
    const auto* hit =
        static_cast<const char*>(memmem(part.data(), part.size(), needle.data(), needle.size()));
    const std::uint64_t passed = hit != nullptr ? hit - part.data() : part.size() - needle.size() + 1;
    budget().spend(passed);
    offset += passed;
    if (hit != nullptr) return offset;
  }
  return std::nullopt;
}

void Region::release_behind(std::uint64_t& mark, std::uint64_t offset) const {
  constexpr std::uint64_t kLeastReleased = 2 << 20;
  if (offset < mark + kLeastReleased) return;
  source_->release(start_ + mark, offset - mark);
  mark = offset;
}

void Region::hold() const {
  if (size() <= kMostHeld) chunk(0, size());
}

void Region::keep_history() const {
  if (forward_only()) source_->keep_history(kMostHeld);
}

}  // namespace gpuatlas::binary
