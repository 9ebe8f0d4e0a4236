#include "gpuatlas/render/measure.hpp"

#include "cli/command.hpp"
#include "cli/execute_options.hpp"
#include "cli/ptxas_options.hpp"
#include "cli/sass_options.hpp"
#include "cli/terminal.hpp"
#include "gpuatlas/os/file.hpp"

namespace gpuatlas::cli {
namespace {

execute::MeasureResult measure_or_look_up(const Arguments& arguments, const std::vector<ptx::Form>& forms) {
  const std::optional<names::Gpu> gpu = given_gpu(arguments);
  const std::optional<std::string> file = arguments.get("--from");
  if (gpu && file) throw BadInput("--on and --from each name a table", "give one of them");
  if ((gpu || file) && (arguments.has("--output") || arguments.has("--values"))) {
    throw BadInput("--on and --from read a table and run nothing, so there is nothing to save", "use --json");
  }
  if (gpu) return execute::look_up(forms, execute::shipped_table(gpu->target));
  if (file) return execute::look_up(forms, execute::parse_table(os::read_file(*file), *file));
  ProgressLine line("measuring");
  return execute::measure(forms, {.ptxas = arguments.get("--ptxas"),
                                  .nvdisasm = arguments.get("--nvdisasm"),
                                  .jobs = jobs_option(arguments),
                                  .timing = !arguments.has("--no-timing"),
                                  .worker = worker_options(arguments),
                                  .journal = journal_options(arguments),
                                  .values = arguments.get("--values"),
                                  .progress = line.callback()});
}

Exit run_measure(const Arguments& arguments) {
  std::vector<std::string> globs = arguments.all("--match");
  globs.insert(globs.end(), arguments.all("MNEMONIC").begin(), arguments.all("MNEMONIC").end());
  const execute::MeasureResult result = measure_or_look_up(arguments, ptx::catalog_forms(globs));
  arguments.json()
      ? write_json(render::to_json(result))
      : write_output(render::measure_text(result, !globs.empty() || arguments.has("--all"), output_style()));
  return !result.forms.empty() ? kYes : result.missing > 0 ? kCannotTell : kNo;
}

const Registration measure_registration([] {
  return Command{
      .name = "measure",
      .summary = "Run instructions on this GPU: check their results, and time them in cycles",
      .parameters = {{"MNEMONIC", "", "The same as --match (default: the whole catalog)", false, true},
                     kMatchOption,
                     {"--on", "GPU", "Run nothing: read the built-in table of this GPU"},
                     {"--from", "FILE", "Run nothing: read a table saved by -o"},
                     {"--all", "", "List every form of the catalog, not only totals"},
                     {"--no-timing", "", "Only check results, which is faster and needs no nvdisasm"},
                     kJournalOption,
                     kResumeOption,
                     {"--values", "FILE", "Save every thread's inputs and outputs"},
                     kDeviceOption,
                     kKernelLimitOption,
                     kPtxasOption,
                     kNvdisasmOption,
                     kJobsOption},
      .examples = {"measure --match 'fma*'", "measure -o mine.tsv --resume", "measure --on H100 mma.sync",
                   "measure --from mine.tsv --match 'ld.shared*'"},
      .run = run_measure,
  };
});

}  // namespace
}  // namespace gpuatlas::cli
