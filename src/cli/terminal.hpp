#pragma once

#include <chrono>
#include <mutex>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

#include "gpuatlas/base/progress.hpp"
#include "gpuatlas/render/json.hpp"
#include "gpuatlas/render/style.hpp"

namespace gpuatlas::cli {

/// What suits standard output.
render::Style output_style();

/// Writes to standard output. Throws `BadInput` if that fails.
void write_output(std::string_view text);

/// Writes to standard error. If that fails, the exit code is all that is left to tell.
void write_error(std::string_view text);

/// Prints the JSON object and a line end.
void write_json(render::Json value);

/// Shows progress on standard error once a job has run for a second, if that is a terminal.
class ProgressLine {
 public:
  explicit ProgressLine(std::string label) : label_(std::move(label)) {}
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine();

  /// Valid while this lives.
  Progress callback();

 private:
  using Clock = std::chrono::steady_clock;
  std::string label_;
  std::mutex mutex_;
  Clock::time_point next_ = Clock::now() + std::chrono::seconds(1);
  bool shown_ = false;
};

}  // namespace gpuatlas::cli
