#pragma once

#include "cli/command.hpp"
#include "gpuatlas/execute/journal.hpp"
#include "gpuatlas/execute/worker.hpp"

namespace gpuatlas::cli {

inline constexpr Parameter kDeviceOption = {"--device", "N", "Run on this CUDA device (default: 0)"};
inline constexpr Parameter kKernelLimitOption = {"--time-limit", "SECONDS",
                                                 "Give up on a kernel after this long (default: 10)"};
inline constexpr Parameter kJournalOption =
    output_option("-o,--output", "Save each result to this file as it comes");
inline constexpr Parameter kResumeOption = {"--resume", "",
                                            "Keep the results in that file, and run only the rest"};

inline execute::WorkerOptions worker_options(const Arguments& arguments) {
  execute::WorkerOptions options{
      static_cast<int>(arguments.integer(kDeviceOption.key(), 0, 1023).value_or(0))};
  if (const auto seconds = arguments.integer(kKernelLimitOption.key(), 1, 3600))
    options.time_limit = std::chrono::seconds(*seconds);
  return options;
}

inline execute::JournalOptions journal_options(const Arguments& arguments) {
  const std::optional<std::string> path = arguments.get(kJournalOption.key());
  const bool resume = arguments.has(kResumeOption.key());
  if (resume && !path) throw BadInput("--resume needs the file of the earlier run", "add -o FILE");
  if (path == "-") throw BadInput("-o needs a file here", "use --json for standard output");
  return {path, resume};
}

}  // namespace gpuatlas::cli
