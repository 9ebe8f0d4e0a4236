#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gpuatlas/advise/archs_list.hpp"
#include "gpuatlas/toolkit.hpp"

namespace gpuatlas::advise {

/// Why something is refused or does not run, and what to change. Both are whole sentences.
struct Advice {
  std::string cause;
  std::string fix;

  friend bool operator==(const Advice&, const Advice&) = default;
};

/// PyTorch has two parsers, and they disagree.
enum class TorchParser : std::uint8_t {
  either,     ///< That for extensions where it can read the list, else the other, with a note.
  extension,  ///< torch.utils.cpp_extension.
  cmake,      ///< PyTorch's own build, and projects that use `find_package(Torch)`.
};

struct ReadOptions {
  std::optional<Syntax> syntax;  ///< Recognised if empty.
  TorchParser torch_parser = TorchParser::either;
  Version toolkit = newest_toolkit().cuda;
  /// The GPUs that `native` stands for. Called only for such a list.
  std::function<std::vector<Target>()> native_gpus;
};

/// A list as its tool reads it.
struct Reading {
  Syntax syntax = Syntax::nvcc;
  ArchList builds;
  std::vector<Target> lto;       ///< Built only as far as link-time code.
  bool spirv = false;            ///< HIP's `amdgcnspirv`.
  Version ptx_version;           ///< The `.version` of its PTX.
  std::vector<Target> named;     ///< Every target that the compiler must know, sorted.
  std::vector<Target> repeated;  ///< Cubins that it asks for twice.
  std::vector<Advice> refusals;  ///< Empty if the compiler takes it.
  std::vector<std::string> notes;
};

inline constexpr std::size_t kMaxListBytes = std::size_t{1} << 20;

/// Reads a bare list, a variable that holds one (`export TORCH_CUDA_ARCH_LIST="8.0 9.0"`), or a compiler's
/// command line. Throws `BadInput`, saying how to write it, if the text is not that syntax, and `CannotTell`
/// for `native` with no GPU.
Reading read_list(std::string_view text, const ReadOptions& options = {});

/// Takes `torch`, `pytorch`, `torch-extension`, `torch-cmake`, `cmake`, ... in any case. Throws `BadInput`.
void choose_syntax(std::string_view name, ReadOptions& options);

/// Whatever targets the text names, in any spelling: `sm_80` and `8.0` are cubins, `compute_80` is PTX, and
/// `8.0+PTX` is both. With `bare_adds_ptx`, a number with no mark is both, as in CMake.
ArchList loose_list(std::string_view text, bool bare_adds_ptx = false);

}  // namespace gpuatlas::advise
