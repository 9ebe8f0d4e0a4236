#include "gpuatlas/render/explain.hpp"

#include "cli/gpu_options.hpp"
#include "cli/terminal.hpp"

namespace gpuatlas::cli {
namespace {

Exit run_explain(const Arguments& arguments) {
  advise::ExplainOptions options{.toolkit = given_toolkit(arguments)};
  if (const auto gpu = given_gpu(arguments)) options.gpu = gpu->target.base();
  if (const auto driver = arguments.get("--driver"))
    options.driver = names::resolve_driver(*driver).version();
  const advise::Explanation result = advise::explain_file(arguments.get("FILE").value_or("-"), options);
  if (arguments.json()) {
    write_json(render::to_json(result));
  } else {
    write_output(render::to_text(result, output_style()));
  }
  return result.findings.empty() ? kCannotTell : kYes;
}

const Registration explain_registration([] {
  return Command{
      .name = "explain",
      .summary = "Find the GPU target errors in a build or run log, with cause and fix",
      .parameters = {{"FILE", "", "The log. Default: standard input"},
                     {"--on", "GPU", "The GPU that the log came from, if it does not say"},
                     {"--driver", "V", "Likewise its driver (580.65.06), or the driver's CUDA version"},
                     {"--toolkit", "V", "Likewise its CUDA release (12.8)"}},
      .examples = {"explain build.log", "explain crash.log --on 'RTX 5090' --json"},
      .run = run_explain,
  };
});

}  // namespace
}  // namespace gpuatlas::cli
