#pragma once

#include <deque>
#include <mutex>

#include "gpuatlas/commands/check/check.hpp"

namespace gpuatlas::commands {

/// Judges PTX while the input is read: every file and string by its lines and its memory, and by its memory
/// each entry of a fatbin that the driver would compile and that no cubin beside it vouches for.
class PtxModules {
 public:
  /// `gpus` are those that will be asked about. `options` must outlive this.
  PtxModules(std::span<const names::Gpu> gpus, const CheckOptions& options);

  /// Valid while this lives.
  binary::PtxReader reader();

  /// The header of a module may let the driver pick it, and its contents still fail.
  void apply(std::span<const binary::Image> images, const loading::Situation& situation,
             loading::Load& load) const;

  /// Null if the image was not read, or is not PTX that can be parsed.
  const advise::PtxReport* report_of(const binary::Image& image) const;

 private:
  struct Module {
    std::optional<advise::PtxReport> report;
    std::string syntax_error;
  };

  bool is_wanted(std::size_t entry, std::span<const binary::Image> container) const;
  std::optional<std::size_t> read(std::string_view text, binary::PtxOrigin origin);

  std::vector<loading::Situation> situations_;
  const CheckOptions& options_;
  std::mutex mutex_;
  std::deque<Module> modules_;
};

}  // namespace gpuatlas::commands
