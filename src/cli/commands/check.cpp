#include "cli/command.hpp"
#include "cli/gpu_options.hpp"
#include "cli/ptxas_options.hpp"
#include "cli/terminal.hpp"
#include "gpuatlas/atlas/atlas.hpp"
#include "gpuatlas/base/error.hpp"
#include "gpuatlas/commands/check/print.hpp"
#include "gpuatlas/detect/defaults.hpp"

namespace gpuatlas::cli {
namespace {

Exit run_check(const Arguments& arguments) {
  const std::vector<std::filesystem::path> files(arguments.all("FILE").begin(), arguments.all("FILE").end());
  if (files.empty() != arguments.has("--env"))
    throw BadInput("check takes either files or --env", "see `gpuatlas check --help`");
  const atlas::Atlas atlas = atlas::load_atlas(arguments.all("--atlas"));
  const commands::CheckResult result = [&] {
    ProgressLine progress("reading");
    const commands::CheckOptions options{.gpus = detect::gpus_or_any_detected(arguments.all("--on")),
                                         .driver = driver_or_detected(arguments),
                                         .gpus_detected = !arguments.has("--on"),
                                         .ignore = arguments.all("--ignore"),
                                         .strict = arguments.has("--strict"),
                                         .require_native = arguments.has("--require-native"),
                                         .verify = arguments.has("--verify"),
                                         .progress = progress.callback(),
                                         .atlas = &atlas};
    return files.empty() ? commands::check_environment(options) : commands::check(files, options);
  }();
  if (arguments.json()) {
    write_json(commands::to_json(result));
  } else {
    write_output(commands::to_text(result, output_style(), arguments.has("--all")));
  }
  return exit_of(result.answer);
}

const Registration check_registration([] {
  return Command{
      .name = "check",
      .summary = "Will this package, environment, library or PTX load on that GPU and driver?",
      .parameters = {{"FILE", "", "A package, archive, saved image, folder, library, program, cubin or PTX",
                      false, true},
                     {"--env", "", "Check each package of the active venv or conda environment"},
                     {kOnOption.names, kOnOption.value,
                      "GPUs or targets. Default: this machine's, or else a table of common ones", false,
                      true},
                     kDriverOption,
                     {"--strict", "", "Demand that every part loads, not only the main code"},
                     {"--require-native", "", "Fail if main code loads only by JIT"},
                     {"--ignore", "GLOB", "Leave out these files or packages", false, true},
                     {"--all", "", "List every gap, failure and package"},
                     {"--verify", "", "Unpack and check every image, however large the file"},
                     kAtlasOption},
      .examples = {"check --env --on \"RTX 5090\"", "check kernel.ptx --on \"RTX 5090\" --driver 570.124.06",
                   "check dist/*.whl --on T4,A100,H100,B200 --driver 12.4 --require-native"},
      .run = run_check,
  };
});

}  // namespace
}  // namespace gpuatlas::cli
