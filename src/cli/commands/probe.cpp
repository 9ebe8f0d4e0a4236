#include "gpuatlas/probe/probe.hpp"

#include <fmt/format.h>

#include "cli/command.hpp"
#include "cli/ptxas_options.hpp"
#include "cli/terminal.hpp"
#include "gpuatlas/base/error.hpp"
#include "gpuatlas/base/text.hpp"
#include "gpuatlas/os/file.hpp"
#include "gpuatlas/probe/forms_file.hpp"
#include "gpuatlas/render/probe.hpp"

namespace gpuatlas::cli {
namespace {

using ProbeWriter = void (*)(const atlas::ProbeResult&, const render::Sink&);

ProbeWriter table_writer(std::string_view format) {
  const std::string name = text::lower(format);
  if (name == "csv") return render::write_probe_csv;
  return name == "md" || name == "markdown" ? render::write_probe_markdown : nullptr;
}

void save_probe(const atlas::ProbeResult& result, const std::string& path, ProbeWriter writer) {
  if (writer == nullptr) writer = table_writer(std::string_view(path).substr(path.rfind('.') + 1));
  std::string bytes = writer == nullptr ? atlas::to_result_file(result) : "";
  if (writer != nullptr) writer(result, [&](std::string_view piece) { bytes += piece; });
  path == "-" ? write_output(bytes) : os::write_file(path, bytes);
}

void stream_probe(const atlas::ProbeResult& result, ProbeWriter writer) {
  constexpr std::size_t kChunk = 1 << 16;
  std::string pending;
  writer(result, [&](std::string_view piece) {
    if (pending.append(piece).size() >= kChunk) write_output(std::exchange(pending, ""));
  });
  write_output(pending);
}

Exit reproduce(const Arguments& arguments, const toolkit::Ptxas& ptxas, const std::vector<Target>& targets) {
  if (targets.size() != 1) throw BadInput("--reproduce is for one target", "name it with --target");
  const std::string ptx = probe::reproducer(ptxas, *arguments.get("--reproduce"), targets[0]);
  arguments.json() ? write_json({{"ptx", ptx}}) : write_output(ptx);
  return kYes;
}

Exit run_probe(const Arguments& arguments) {
  const std::optional<std::string> format = arguments.get("--format");
  const ProbeWriter writer = format ? table_writer(*format) : nullptr;
  if (format && writer == nullptr)
    throw BadInput(fmt::format("'{}' is not a format", text::printable(*format)), "use csv or markdown");
  const std::optional<std::string> output = arguments.get("--output");

  const toolkit::Ptxas ptxas = toolkit::open_ptxas(arguments.get("--ptxas"));
  const std::vector<Target> targets = ptxas.resolve(arguments.all("--target"));
  if (arguments.has("--reproduce")) return reproduce(arguments, ptxas, targets);

  const std::optional<std::string> file = arguments.get("--forms");
  const std::vector<std::string>& globs = arguments.all("--match");
  std::vector<ptx::Form> forms =
      file ? ptx::select(probe::parse_forms_file(os::read_file(*file), *file), globs)
           : ptx::catalog_forms(globs);
  probe::EngineOptions options{.jobs = jobs_option(arguments)};
  if (const auto seconds = arguments.integer("--time-limit", 1, 3600))
    options.time_limit = std::chrono::seconds(*seconds);
  if (arguments.has("--one-by-one")) options.batch = 1;
  const atlas::ProbeResult result = [&] {
    ProgressLine line("asking ptxas");
    options.progress = line.callback();
    return probe::probe(ptxas, std::move(forms), targets, options,
                        atlas::load_atlas(arguments.all("--atlas")));
  }();

  if (output) save_probe(result, *output, writer);
  if (output == "-") return kYes;
  if (arguments.json() || (writer != nullptr && !output)) {
    stream_probe(result, arguments.json() ? render::write_probe_json : writer);
  } else {
    write_output(render::probe_text(result, {arguments.has("--differences"), arguments.has("--rejections")},
                                    output_style()));
  }
  return kYes;
}

const Registration probe_registration([] {
  return Command{
      .name = "probe",
      .summary = "Ask a real ptxas which instructions each target accepts",
      .parameters = {{"--target", "T,...", "Targets or GPUs (default: all that this ptxas has)", false, true},
                     kPtxasOption,
                     {"--forms", "FILE", "Your own instructions, one a line, instead of the catalog"},
                     kMatchOption,
                     {"--differences", "", "List each form on which the targets differ"},
                     {"--rejections", "", "List each rejection, with ptxas's message"},
                     {"--reproduce", "FORM",
                      "Print the PTX file and ptxas command behind this form's verdict"},
                     output_option("-o,--output", "Save the result; as a table if FILE ends in .csv or .md"),
                     {"--format", "csv|markdown", "Print or save every verdict as a table"},
                     {"--time-limit", "SECONDS",
                      "Call it a compiler fault if one form takes longer (default: 10)"},
                     {"--one-by-one", "", "Start one ptxas for each form: slow, to check the batched way"},
                     kJobsOption,
                     kAtlasOption},
      .examples = {"probe --target sm_121,sm_121a", "probe --target H100 --match wgmma --rejections",
                   "probe --forms mine.txt --json", "probe --ptxas /opt/cuda-next -o next.json",
                   "probe --target sm_121 --reproduce 'setmaxnreg.inc.sync.aligned.u32 232;'"},
      .run = run_probe,
  };
});

}  // namespace
}  // namespace gpuatlas::cli
