#include "gpuatlas/render/atlas.hpp"

#include "cli/command.hpp"
#include "cli/ptxas_options.hpp"
#include "cli/terminal.hpp"
#include "gpuatlas/os/file.hpp"
#include "gpuatlas/probe/operand_survey.hpp"
#include "gpuatlas/probe/survey.hpp"

namespace gpuatlas::cli {
namespace {

Exit run_atlas(const Arguments& arguments) {
  const std::string path = arguments.get("--output").value_or("data/atlas/verdicts.txt");
  const std::vector<toolkit::Ptxas> releases =
      probe::open_releases(arguments.get("--toolkits").value_or("build/toolkits"));
  os::require_writable(path);
  const std::vector<ptx::Form> forms = ptx::catalog_forms();
  const atlas::Atlas& before = atlas::Atlas::shipped();
  const std::string text = [&] {
    ProgressLine line("asking each ptxas");
    return probe::survey(releases, ptx::texts_of(forms), arguments.has("--all") ? nullptr : &before,
                         {.jobs = jobs_option(arguments), .progress = line.callback()});
  }();
  os::write_file(path, text);
  {
    ProgressLine line("trying other operands");
    os::write_file(std::filesystem::path(path).replace_filename("operands.txt"),
                   probe::survey_operands(releases, ptx::catalog_rules(), atlas::Atlas(text),
                                          arguments.has("--all") ? nullptr : &ptx::VariantTable::shipped(),
                                          {.jobs = jobs_option(arguments), .progress = line.callback()}));
  }
  const atlas::Changes changes = atlas::changes(before, atlas::Atlas(text), forms);
  arguments.json() ? write_json(render::to_json(changes))
                   : write_output(render::changes_text(changes, output_style()));
  return changes.malformed.empty() ? kYes : kNo;
}

const Registration atlas_registration([] {
  return Command{
      .name = "atlas",
      .summary = "Rebuild the shipped atlas in a checkout, and print what changed",
      .parameters = {{"--all", "", "Probe everything again, not only new forms and releases"},
                     {"--toolkits", "DIR",
                      "Holds RELEASE/bin/ptxas for each release (default: build/toolkits)"},
                     output_option("-o,--output", "Where to write it (default: data/atlas/verdicts.txt)"),
                     kJobsOption},
      .examples = {"atlas", "atlas --all"},
      .run = run_atlas,
  };
});

}  // namespace
}  // namespace gpuatlas::cli
