#include "gpuatlas/render/report.hpp"

#include <fmt/format.h>

#include "cli/command.hpp"
#include "cli/ptxas_options.hpp"
#include "cli/terminal.hpp"
#include "gpuatlas/base/error.hpp"
#include "gpuatlas/base/text.hpp"
#include "gpuatlas/os/file.hpp"

namespace gpuatlas::cli {
namespace {

atlas::Matrix given_matrix(const Arguments& arguments) {
  const std::vector<std::string>& globs = arguments.all("--match");
  const std::optional<std::string> path = arguments.get("RESULT");
  if (!path) return atlas::to_matrix(atlas::load_atlas(arguments.all("--atlas")), globs);
  if (arguments.has("--atlas")) {
    throw BadInput("RESULT is shown alone, and --atlas adds a result to the atlas", "give one of them");
  }
  return atlas::to_matrix(atlas::parse_result_file(os::read_file(*path), *path), globs);
}

Exit run_report(const Arguments& arguments) {
  const std::string folder = *arguments.get("--output");
  if (folder == "-") {
    if (arguments.json()) throw BadInput("--json and -o - both take standard output", "give -o a folder");
    write_output(render::to_page(given_matrix(arguments)));
    return kYes;
  }
  const atlas::Matrix matrix = given_matrix(arguments);
  const std::string path = render::write_page(matrix, folder).string();
  if (arguments.json()) {
    write_json({{"page", path},
                {"forms", matrix.rows.size()},
                {"targets", matrix.targets.size()},
                {"releases", matrix.releases.size()}});
  } else {
    write_output(fmt::format("Wrote {}: {}, {}, {}. Open it in a browser; it needs no network.\n",
                             text::printable(path, path.size()), text::count(matrix.rows.size(), "form"),
                             text::count(matrix.targets.size(), "target"),
                             text::count(matrix.releases.size(), "ptxas release")));
  }
  return kYes;
}

const Registration report_registration([] {
  return Command{
      .name = "report",
      .summary = "Write the support matrix as a web page that needs no network",
      .parameters = {{"RESULT", "", "A file saved by `probe -o`, to show instead of the atlas"},
                     {"-o,--output", "DIR", "The folder for index.html; - prints the page", true},
                     kMatchOption,
                     kAtlasOption},
      .examples = {"report -o site", "report mine.json -o site", "report --atlas next.json -o site"},
      .run = run_report,
  };
});

}  // namespace
}  // namespace gpuatlas::cli
