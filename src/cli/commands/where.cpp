#include "gpuatlas/render/where.hpp"

#include <fmt/format.h>

#include "cli/command.hpp"
#include "cli/gpu_options.hpp"
#include "cli/ptxas_options.hpp"
#include "cli/terminal.hpp"
#include "gpuatlas/atlas/atlas.hpp"
#include "gpuatlas/os/file.hpp"

namespace gpuatlas::cli {
namespace {

Exit run_where(const Arguments& arguments) {
  std::string text = fmt::to_string(fmt::join(arguments.all("INSTRUCTION"), " "));
  if (text == "-") text = os::read_file("-");
  const std::optional<names::Gpu> gpu = given_gpu(arguments);
  const atlas::Atlas atlas = atlas::load_atlas(arguments.all("--atlas"));
  advise::WhereResult result = advise::Locator(atlas).where(
      text, {.toolkit = given_toolkit(arguments), .on = gpu ? std::optional(gpu->target) : std::nullopt});
  if (gpu && !gpu->note.empty()) result.notes.push_back(gpu->note);
  arguments.json() ? write_json(render::to_json(result))
                   : write_output(render::to_text(result, output_style()));
  return exit_of(result.answer);
}

const Registration where_registration([] {
  return Command{
      .name = "where",
      .summary = "Say which targets, PTX versions and toolkits accept an instruction",
      .parameters = {{"INSTRUCTION", "",
                      "A whole instruction, a mnemonic or the start of one; - reads it from standard input",
                      true, true},
                     kOnOption,
                     kToolkitOption,
                     kAtlasOption},
      .examples = {"where wgmma", "where 'cvt.rn.satfinite.e4m3x2.f32 %rs1, %f1, %f2;'",
                   "where tcgen05.mma --on 'RTX 5090'", "where add.u8x4 --toolkit 13.0"},
      .run = run_where,
  };
});

}  // namespace
}  // namespace gpuatlas::cli
