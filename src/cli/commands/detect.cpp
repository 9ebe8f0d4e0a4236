#include "gpuatlas/render/detect.hpp"

#include "cli/command.hpp"
#include "cli/terminal.hpp"
#include "gpuatlas/detect/snapshot.hpp"
#include "gpuatlas/os/file.hpp"

namespace gpuatlas::cli {
namespace {

Exit run_detect(const Arguments& arguments) {
  const std::optional<std::string> from = arguments.get("--from");
  detect::Snapshot host =
      from ? detect::Snapshot::parse(os::read_file(*from)) : detect::Snapshot::recording(detect::this_host());
  const detect::Machine machine = detect::detect(host, {.ask_driver = arguments.has("--ask-driver")});
  if (const std::optional<std::string> path = arguments.get("--save")) os::write_file(*path, host.dump());
  if (arguments.json()) {
    write_json(render::to_json(machine));
  } else {
    write_output(render::to_text(machine, output_style()));
  }
  return kYes;
}

const Registration detect_registration([] {
  return Command{
      .name = "detect",
      .summary = "Show this machine's GPUs, driver and toolkits, and what to build for them",
      .parameters = {{"--ask-driver", "",
                      "Ask NVML and the CUDA driver even where the kernel's files suffice"},
                     output_option("--save", "Also keep all that was read, as a snapshot"),
                     {"--from", "FILE", "Detect the machine in a snapshot, not this one"}},
      .examples = {"detect", "detect --json", "detect --save machine.json"},
      .run = run_detect,
  };
});

}  // namespace
}  // namespace gpuatlas::cli
