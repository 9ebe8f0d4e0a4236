#include "gpuatlas/detect/detect.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "gpuatlas/base/error.hpp"
#include "gpuatlas/base/text.hpp"
#include "gpuatlas/detect/vendors.hpp"
#include "gpuatlas/toolkit.hpp"

namespace gpuatlas::detect {
namespace {

/// Whether the variable is set, and so replaces detection.
bool add_named_gpus(Host& host, Machine& machine) {
  const std::string value(text::trim(host.variable(kTargetVariable).value_or("")));
  if (value.empty()) return false;
  machine.notes.push_back(
      fmt::format("{}=\"{}\" replaces detection.", kTargetVariable, text::printable(value)));
  if (text::lower(value) == "none" || find_device(value) == &kNoGpu) return true;
  try {
    for (const names::Gpu& gpu : names::resolve_gpus(value)) {
      const bool named = gpu.device != nullptr;
      machine.gpus.push_back({named ? std::string(gpu.device->name) : to_string(gpu.target), gpu.target,
                              gpu.device, named ? gpu.device->sm_count : std::nullopt, "", kTargetVariable});
      if (!gpu.note.empty()) machine.notes.push_back(gpu.note);
    }
  } catch (const BadInput& error) {
    throw BadInput(fmt::format("{}: {}", kTargetVariable, error.what()), error.fix());
  }
  return true;
}

void add_apple_gpu(Host& host, Machine& machine) {
  const std::string chip = host.sysctl("machdep.cpu.brand_string").value_or("");
  const std::vector<std::string_view> words = text::split(chip, " ");
  std::optional<Target> target =
      words.size() < 2 ? std::nullopt : parse_target(fmt::format("{}-{}", words[0], words[1]));
  if (!target || !target->is_apple()) return;
  // Metal 4 came with macOS 26.
  if (parse_version(host.sysctl("kern.osproductversion").value_or("")) >= Version{26})
    target = apple_target(target->number, 4);
  machine.gpus.push_back({.name = chip, .target = *target, .device = find_device(chip), .source = "sysctl"});
}

/// Says so if a card is there whose driver is not.
void note_driverless_cards(Host& host, Machine& machine) {
  for (const std::string& address : host.folder("/sys/bus/pci/devices")) {
    const auto field = [&](std::string_view name) {
      return host.file(fmt::format("/sys/bus/pci/devices/{}/{}", address, name)).value_or("");
    };
    const std::string vendor = field("vendor");
    const bool nvidia = vendor.starts_with("0x10de");
    if (!nvidia && !vendor.starts_with("0x1002")) continue;
    const std::string kind = field("class");
    if (!kind.starts_with("0x03") && !kind.starts_with("0x12")) continue;  // Display, or accelerator.
    machine.notes.push_back(fmt::format("There is an {} GPU at PCI address {}, but {} does not serve it.",
                                        nvidia ? "NVIDIA" : "AMD", text::printable(address),
                                        nvidia ? "NVIDIA's driver" : "the amdgpu driver's KFD"));
  }
}

void add_gpus(Host& host, DetectOptions options, Machine& machine) {
  if (add_named_gpus(host, machine)) return;
  add_nvidia_gpus(host, options, machine);
  add_amd_gpus(host, machine);
  add_apple_gpu(host, machine);
  if (machine.gpus.empty() && machine.notes.empty()) note_driverless_cards(host, machine);
}

/// Adds the best code that the toolkit in use can make for the GPU, and returns its target.
Target add_to_build(const DetectedGpu& gpu, Machine& machine) {
  std::optional<Target> target =
      gpu.target.is_amd() && gpu.source != kTargetVariable ? gpu.target.base() : gpu.target;
  const Version cuda = machine.toolkits.empty() ? Version{} : machine.toolkits.front().release;
  const bool beyond_tables = cuda > newest_toolkit().cuda && !is_known(gpu.target);
  if (gpu.target.is_nvidia() && gpu.source != kTargetVariable && cuda != Version{} && !beyond_tables) {
    target = best_target(gpu.target, cuda);
  }
  if (target) {
    machine.build.add_cubin(*target);
    return *target;
  }
  for (const Target older : toolkit_targets(cuda)) {
    if (older.suffix == Suffix::base && older.number < gpu.target.number) target = older;
  }
  const std::optional<Version> last = last_toolkit(gpu.target.renamed());
  if (last || !target) {
    machine.notes.push_back(fmt::format("CUDA {} cannot build for {}{}.", to_string(cuda),
                                        to_string(gpu.target),
                                        last ? "; the last that can is " + to_string(*last) : ""));
    machine.build.add_cubin(gpu.target);
    return gpu.target;
  }
  const std::optional<Version> first = min_toolkit(gpu.target);
  machine.notes.push_back(fmt::format(
      "CUDA {} cannot build for {}, so the driver must compile PTX for {}. Machine code needs {}.",
      to_string(cuda), to_string(gpu.target), to_string(*target),
      first ? "CUDA " + to_string(*first) : "a newer toolkit"));
  machine.build.add_ptx(*target);
  return *target;
}

void note_old_driver(Machine& machine) {
  if (!machine.driver || machine.toolkits.empty()) return;
  const Toolkit* toolkit = find_toolkit(machine.toolkits.front().release);
  if (toolkit == nullptr || driver_reads_ptx(machine.driver->version(), toolkit->ptx) != Answer::no) return;
  machine.notes.push_back(
      fmt::format("The driver is older than CUDA {}, so it cannot compile that toolkit's PTX{}.",
                  to_string(toolkit->cuda),
                  machine.driver->cuda.major < toolkit->cuda.major ? " or run its programs" : ""));
}

}  // namespace

Machine detect(Host& host, DetectOptions options) {
  Machine machine{.driver = nvidia_driver(host), .toolkits = host.toolkits()};
  add_gpus(host, options, machine);
  for (const DetectedGpu& gpu : machine.gpus) {
    if (gpu.target.vendor != machine.gpus.front().target.vendor) continue;
    const Target target = add_to_build(gpu, machine);
    if (!machine.best_target) machine.best_target = target;
  }
  note_old_driver(machine);
  std::set<std::string> said;
  std::erase_if(machine.notes, [&](const std::string& note) { return !said.insert(note).second; });
  return machine;
}

names::Gpu first_gpu(Host& host) {
  Machine machine;
  add_gpus(host, {}, machine);
  if (machine.gpus.empty()) {
    machine.notes.emplace_back("Name one with --on, such as --on H100.");
    throw CannotTell("no GPU was found on this machine", fmt::format("{}", fmt::join(machine.notes, " ")));
  }
  const DetectedGpu& first = machine.gpus.front();
  const auto differs = [&](const DetectedGpu& gpu) { return gpu.target != first.target; };
  if (const auto other = std::ranges::find_if(machine.gpus, differs); other != machine.gpus.end()) {
    machine.notes.push_back(fmt::format("This is the first of {} GPUs; for another use --on, as in --on {}.",
                                        machine.gpus.size(), to_string(other->target)));
  }
  return {first.target, first.device, fmt::format("{}", fmt::join(machine.notes, " "))};
}

std::vector<names::Gpu> distinct_gpus(Host& host) {
  Machine machine;
  add_gpus(host, {}, machine);
  std::vector<names::Gpu> gpus;
  for (const DetectedGpu& gpu : machine.gpus) {
    if (std::ranges::count(gpus, gpu.target, &names::Gpu::target) == 0)
      gpus.push_back({gpu.target, gpu.device});
  }
  if (!gpus.empty()) gpus.front().note = fmt::to_string(fmt::join(machine.notes, " "));
  return gpus;
}

std::optional<names::Driver> installed_driver(Host& host) {
  if (std::optional<names::Driver> driver = nvidia_driver(host)) return driver;
  const std::optional<Version> version = is_jetson(host) ? std::nullopt : parse_version(host.nvml().version);
  return version ? std::optional(names::driver_of(*version)) : std::nullopt;
}

}  // namespace gpuatlas::detect
