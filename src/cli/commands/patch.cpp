#include "gpuatlas/render/patch.hpp"

#include <fmt/format.h>

#include "cli/command.hpp"
#include "cli/execute_options.hpp"
#include "cli/opcode_range.hpp"
#include "cli/ptxas_options.hpp"
#include "cli/sass_options.hpp"
#include "cli/terminal.hpp"
#include "gpuatlas/os/file.hpp"

namespace gpuatlas::cli {
namespace {

void check_patch_mode(const Arguments& arguments) {
  const bool one = arguments.has("INSTRUCTION");
  if (int{one} + int{arguments.has("--never-emitted")} + int{arguments.has("--undefined")} != 1) {
    throw BadInput("give one of an instruction, --never-emitted and --undefined",
                   "for example: gpuatlas patch add.f32 --opcode FMUL");
  }
  if (one && !arguments.has("--opcode") && !arguments.has("--set"))
    throw BadInput("there is nothing to change", "add --opcode or --set");
  const auto only_with = [&](bool mode, std::string_view name,
                             std::initializer_list<std::string_view> options) {
    for (const std::string_view option : options) {
      if (!mode && arguments.has(option)) throw BadInput(fmt::format("{} goes only with {}", option, name));
    }
  };
  only_with(one, "an instruction", {"--opcode", "--set", "--cubin"});
  only_with(arguments.has("--undefined"), "--undefined", {"--range", "--output", "--resume"});
}

Exit run_patch(const Arguments& arguments) {
  check_patch_mode(arguments);
  ProgressLine line("patching");
  execute::PatchOptions options{.ptxas = arguments.get("--ptxas"),
                                .nvdisasm = arguments.get("--nvdisasm"),
                                .owns_gpu = arguments.has("--i-own-this-gpu"),
                                .worker = worker_options(arguments),
                                .progress = line.callback()};
  if (const auto gpu = arguments.get("--dry-run")) options.dry_run = names::resolve_gpu(*gpu).target;
  execute::PatchResult result;
  if (arguments.has("--never-emitted")) {
    result = execute::patch_never_emitted(options);
  } else if (arguments.has("--undefined")) {
    const auto [first, last] = opcode_range(arguments);
    result = execute::sweep_undefined(first, last, options, journal_options(arguments));
  } else {
    execute::PatchRequest request{*arguments.get("INSTRUCTION"), arguments.get("--opcode")};
    for (const std::string& change : arguments.all("--set"))
      request.changes.push_back(execute::parse_field_change(change));
    result = execute::patch(request, options);
    if (const auto path = arguments.get("--cubin")) os::write_file(*path, result.cubin);
  }
  arguments.json() ? write_json(render::to_json(result))
                   : write_output(render::patch_text(result, output_style()));
  if (result.kind != execute::PatchResult::kOne) return kYes;
  const execute::Trial::Outcome outcome = result.trials[0].outcome;
  return outcome == execute::Trial::kRan || outcome == execute::Trial::kNotRun ? kYes : kNo;
}

const Registration patch_registration([] {
  return Command{
      .name = "patch",
      .summary = "Change a machine instruction in a compiled kernel, run it, and see what it computes",
      .parameters = {{"INSTRUCTION", "", "The PTX to start from, which must become one machine instruction"},
                     {"--opcode", "OP", "The new opcode: FMUL, or 0x220"},
                     {"--set", "BITS=V", "Then set a field: 72=1, or 72..79=0x96", false, true},
                     output_option("--cubin", "Save the patched cubin"),
                     {"--never-emitted", "",
                      "Try the arithmetic that nvdisasm decodes and ptxas never emitted"},
                     {"--dry-run", "GPU", "Run nothing: encode and disassemble for this GPU or target"},
                     {"--undefined", "", "Launch every opcode value, defined or not; needs --i-own-this-gpu"},
                     {"--i-own-this-gpu", "", "Lift the allow-list. The GPU may hang and need a reset"},
                     {"--range", "A..B", "Sweep only these opcode values"},
                     kJournalOption,
                     kResumeOption,
                     kDeviceOption,
                     kKernelLimitOption,
                     kPtxasOption,
                     kNvdisasmOption},
      .examples = {"patch add.f32 --opcode FMUL", "patch mad.lo.s32 --opcode LOP3 --set 72..79=0x96",
                   "patch add.f32 --set 63=1 --dry-run H100", "patch --never-emitted"},
      .run = run_patch,
  };
});

}  // namespace
}  // namespace gpuatlas::cli
