#include "gpuatlas/render/fit.hpp"

#include "cli/command.hpp"
#include "cli/gpu_options.hpp"
#include "cli/terminal.hpp"

namespace gpuatlas::cli {
namespace {

Exit run_fit(const Arguments& arguments) {
  Kernel kernel;
  if (const auto registers = arguments.get("--regs"))
    kernel.registers = advise::parse_register_count(*registers);
  const std::optional<std::string> threads = arguments.get("--threads");
  const advise::BlockShape block = threads ? advise::parse_block_shape(*threads) : advise::BlockShape{};
  kernel.threads = block.threads;
  if (const auto shared = arguments.get("--smem")) kernel.shared = advise::parse_byte_count(*shared);
  const advise::Fit fit = advise::fit(gpu_or_detected(arguments), kernel, block.depth);
  if (arguments.json()) {
    write_json(render::to_json(fit));
  } else {
    write_output(render::to_text(fit, output_style()));
  }
  return exit_of(fit.launches);
}

const Registration fit_registration([] {
  return Command{
      .name = "fit",
      .summary = "Say whether a kernel launches on a GPU, and at what occupancy",
      .parameters = {kOnOption,
                     {"--threads", "N", "Threads in a block: 256 or 16x16. Default: the best size"},
                     {"--regs", "N", "Registers of a thread, as `ptxas -v` prints them"},
                     {"--smem", "BYTES", "A block's shared memory, static and dynamic: 49152 or 48K"}},
      .examples = {"fit --on \"RTX 4090\" --threads 512 --regs 162",
                   "fit --on H100 --threads 128 --smem 100K", "fit --on MI300X --regs 96"},
      .run = run_fit,
  };
});

}  // namespace
}  // namespace gpuatlas::cli
