#include "gpuatlas/render/inspect.hpp"

#include "cli/command.hpp"
#include "cli/terminal.hpp"

namespace gpuatlas::cli {
namespace {

Exit run_inspect(const Arguments& arguments) {
  using render::InspectDetail;
  const InspectDetail detail = arguments.has("--kernels") ? InspectDetail::kernels
                               : arguments.has("--list")  ? InspectDetail::images
                                                          : InspectDetail::totals;
  const binary::Inventory inventory = [&] {
    ProgressLine progress("reading");
    const bool open = detail == InspectDetail::kernels || arguments.has("--verify");
    return binary::inspect(*arguments.get("FILE"), {{.open = open}, progress.callback()});
  }();
  binary::require_undamaged(inventory);
  if (arguments.json()) {
    write_json(render::to_json(inventory, detail));
  } else {
    write_output(render::to_text(inventory, detail, output_style()));
  }
  return kYes;
}

const Registration inspect_registration([] {
  return Command{
      .name = "inspect",
      .summary = "List the GPU code inside a file, and its size by target",
      .parameters = {{"FILE", "", "A library, program, object, package, archive, fatbin, cubin or folder",
                      true},
                     {"-l,--list", "", "List each image"},
                     {"-k,--kernels", "", "List each image and its kernels"},
                     {"--verify", "", "Unpack and check every image, however large the file"}},
      .examples = {"inspect libcublasLt.so", "inspect dist/mypkg-1.0-cp312-linux_x86_64.whl --kernels",
                   "inspect .venv --json"},
      .run = run_inspect,
  };
});

}  // namespace
}  // namespace gpuatlas::cli
