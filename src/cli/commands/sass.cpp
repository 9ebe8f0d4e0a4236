#include "gpuatlas/render/sass.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/command.hpp"
#include "cli/ptxas_options.hpp"
#include "cli/sass_options.hpp"
#include "cli/terminal.hpp"
#include "gpuatlas/base/error.hpp"
#include "gpuatlas/base/text.hpp"
#include "gpuatlas/names/ptxas_target.hpp"
#include "gpuatlas/os/file.hpp"
#include "gpuatlas/probe/forms_file.hpp"
#include "gpuatlas/sass/emitted.hpp"
#include "gpuatlas/sass/typed.hpp"

namespace gpuatlas::cli {
namespace {

std::vector<ptx::Form> sass_forms(const Arguments& arguments) {
  const std::vector<std::string>& globs = arguments.all("--match");
  const std::optional<std::string> file = arguments.get("--forms");
  if (arguments.has("INSTRUCTION")) {
    if (file) throw BadInput("there is both an instruction and --forms", "give one of them");
    return ptx::select(sass::forms_meant(fmt::to_string(fmt::join(arguments.all("INSTRUCTION"), " "))),
                       globs);
  }
  if (!file) return ptx::catalog_forms(globs);
  std::vector<ptx::Form> forms = probe::parse_forms_file(os::read_file(*file), *file);
  for (ptx::Form& form : forms) form.text = sass::with_joined_modifiers(form.text);
  return ptx::select(std::move(forms), globs);
}

std::optional<sass::Origin> sass_origin(const Arguments& arguments) {
  const std::optional<std::string> name = arguments.get("--inputs");
  if (!name) return std::nullopt;
  const auto* found = std::find(sass::kOriginNames.begin(), sass::kOriginNames.end(), text::lower(*name));
  if (found != sass::kOriginNames.end()) return static_cast<sass::Origin>(found - sass::kOriginNames.begin());
  throw BadInput(fmt::format("inputs cannot come from '{}'", text::printable(*name)),
                 fmt::format("use one of {}", fmt::join(sass::kOriginNames, ", ")));
}

Exit save_sass_summary(const Arguments& arguments, const std::string& path) {
  const std::vector<ptx::Form> forms = sass_forms(arguments);
  const sass::Tools tools = sass::open_tools(arguments.get("--ptxas"), arguments.get("--nvdisasm"));
  const std::vector<Target> targets = arguments.has("--target")
                                          ? tools.ptxas.resolve(arguments.all("--target"))
                                          : sass::summary_targets(tools.ptxas);
  {
    ProgressLine line("mapping targets");
    os::write_file(path, sass::build_summary(tools, forms, targets,
                                             {.jobs = jobs_option(arguments), .progress = line.callback()}));
  }
  arguments.json() ? write_json({{"summary", path}})
                   : write_output(fmt::format("Wrote {} on {} to {}\n", text::count(forms.size(), "form"),
                                              text::count(targets.size(), "target"), path));
  return kYes;
}

/// One form must have code on every target; of many, some must.
Exit sass_exit(const sass::SassMap& map) {
  const auto has_code = [](const sass::Mapping& cell) { return cell.brief.has_value(); };
  const auto any_verdict = [&](atlas::Verdict verdict) {
    return std::any_of(map.probe.cells.begin(), map.probe.cells.end(),
                       [&](auto cell) { return cell.verdict == verdict; });
  };
  const bool single = map.probe.forms.size() == 1;
  if (single ? std::all_of(map.cells.begin(), map.cells.end(), has_code)
             : std::any_of(map.cells.begin(), map.cells.end(), has_code))
    return kYes;
  if (any_verdict(atlas::Verdict::kNeedsTarget) || any_verdict(atlas::Verdict::kNeedsToolkit)) return kNo;
  return any_verdict(atlas::Verdict::kMalformed) ? kBadInput : kCannotTell;
}

Exit run_sass(const Arguments& arguments) {
  if (const std::optional<std::string> path = arguments.get("--write-summary"))
    return save_sass_summary(arguments, *path);
  sass::MapOptions options{.jobs = jobs_option(arguments), .origin = sass_origin(arguments)};
  std::vector<ptx::Form> forms = sass_forms(arguments);
  const std::vector<names::Gpu> gpus = gpus_or_detected(arguments);
  const sass::Tools tools = sass::open_tools(arguments.get("--ptxas"), arguments.get("--nvdisasm"));
  std::vector<Target> targets(gpus.size());
  std::transform(gpus.begin(), gpus.end(), targets.begin(), [&](const names::Gpu& gpu) {
    return names::ptxas_target(gpu, tools.ptxas.version, tools.ptxas.targets);
  });
  const sass::SassMap map = [&] {
    ProgressLine line("compiling");
    options.progress = line.callback();
    return sass::map_forms(tools, std::move(forms), targets, options);
  }();
  const render::SassDetail detail{arguments.has("--code"), arguments.has("--encodings"),
                                  arguments.has("--emulated"), arguments.has("--differences")};
  arguments.json() ? write_json(render::to_json(map, detail))
                   : write_output(render::sass_text(map, detail, output_style()));
  return sass_exit(map);
}

const Registration sass_registration([] {
  return Command{
      .name = "sass",
      .summary = "Show the machine code that a PTX instruction becomes, and whether it is emulated",
      .parameters = {{"INSTRUCTION", "",
                      "An instruction, a mnemonic or its start (default: the whole catalog)", false, true},
                     kTargetsOption,
                     kOnOption,
                     kMatchOption,
                     {"--forms", "FILE", "Your own instructions, one a line"},
                     {"--emulated", "", "List only the forms that a target emulates"},
                     {"--differences", "", "List only the forms on which the targets differ"},
                     {"--code", "", "List the instructions of every form"},
                     {"--encodings", "", "The same, with encodings even beside several targets"},
                     {"--inputs", "FROM",
                      "Take every input from: thread, warp, uniform, constant or immediate"},
                     output_option("--write-summary",
                                   "Rebuild the summary that ships as data/sass/summary.txt"),
                     kPtxasOption,
                     kNvdisasmOption,
                     kJobsOption},
      .examples = {"sass 'fma.rn.f32 %f1, %f2, %f3, %f4;' --target sm_90",
                   "sass add.s64 --target H100,sm_121",
                   "sass --match 'mma.*e4m3*' --target sm_89,sm_90a --differences",
                   "sass --target sm_121a --emulated"},
      .run = run_sass,
  };
});

}  // namespace
}  // namespace gpuatlas::cli
