#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "gpuatlas/advise/archs_read.hpp"

// What the readers of the six syntaxes share. Not for other callers.
namespace gpuatlas::advise {

/// Collects a `Reading`.
class ListReader {
 public:
  ListReader(std::string_view text, Syntax syntax, const ReadOptions& options);

  const std::string_view text;
  const ReadOptions& options;
  Reading result;

  /// Throws `BadInput` with this cause. The fix is the list as the syntax would have it.
  [[noreturn]] void reject(const std::string& cause) const;
  void note(std::string sentence);
  void refuse(Advice advice);
  /// For a word of a command line that is no target flag. Rejects it if it looks like a mistyped one.
  void pass_over(std::string_view word) const;

  /// The target `sm_<digits>`, for `digits` such as `90a`. If there can be none, the list is refused.
  std::optional<Target> nvidia_named(std::string_view digits);
  /// An AMD target id, as clang reads it.
  std::optional<Target> amd_named(std::string_view id);
  /// What `native` means here: base targets, sorted, never empty.
  std::vector<Target> native();

  void cubin(Target target);
  void ptx(Target target);
  void lto(Target target);
  /// nvcc's `-gencode arch=compute_<arch>,code=sm_<code>`, where CMake's and PyTorch's lists end up too.
  void gencode(Target arch, Target code);
  /// What nvcc builds when no flag says.
  Target nvcc_default();
  /// nvcc's `-arch=all` and `-arch=all-major`.
  void every_target(bool majors_only);

  /// Checks the list as a whole, and against the toolkit.
  Reading finish() &&;

 private:
  void name(Target target);

  /// Each cubin, less any `f`, beside the PTX that it is made from.
  std::vector<std::pair<Target, Target>> sources_;
};

void read_torch(ListReader& reader);
void read_cmake(ListReader& reader);
void read_nvcc(ListReader& reader);
void read_clang(ListReader& reader);
void read_rust(ListReader& reader);
/// `separators` end an entry.
void read_hip(ListReader& reader, std::string_view separators);

/// The words of a command line, without quotes and continuation marks. nvcc's `code="a,b"` becomes
/// `code=[a,b]`.
std::vector<std::string> command_words(std::string_view line, bool split_at_semicolons = true);

/// Whether it is digits, then perhaps `a` or `f`.
bool is_target_number(std::string_view text);

/// Users' text between backticks.
std::string ticked(std::string_view text);

}  // namespace gpuatlas::advise
