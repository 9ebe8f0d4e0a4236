#pragma once

#include <set>
#include <vector>

#include "gpuatlas/binary/container.hpp"
#include "gpuatlas/binary/source.hpp"

namespace gpuatlas::binary {

/// Unpacking every image of a large library takes seconds. This picks the few that name its kernels and its
/// toolkit, during one pass over one file.
class Sampler {
 public:
  /// True for the first cubin of each target.
  bool wants_toolkit(const Image& cubin) { return targets_.insert(cubin.target).second; }

  /// Sets `container.kernel` from an image that was opened. Failing that, and if no earlier container had the
  /// same targets, it looks for one at the start of an image. `file` is the region that was searched.
  void name_kernel(Container& container, const Region& file, bool may_unpack);

 private:
  std::set<Target> targets_;
  std::set<std::vector<Target>> named_lists_;
};

}  // namespace gpuatlas::binary
