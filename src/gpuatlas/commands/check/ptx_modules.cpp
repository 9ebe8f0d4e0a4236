#include "gpuatlas/commands/check/ptx_modules.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "gpuatlas/atlas/atlas.hpp"
#include "gpuatlas/base/text.hpp"
#include "gpuatlas/limits.hpp"

namespace gpuatlas::commands {
namespace {

using advise::PtxReport;
using binary::Image;
using binary::PtxOrigin;
using loading::Load;

constexpr std::uint64_t kMostConstantBytes = 64 << 10;
constexpr std::uint64_t kPortableSharedBytes = 48 << 10;

std::string line_sentence(const advise::PtxLines& entry) {
  return fmt::format("Line {} ({}): {}.", entry.lines[0], entry.text, entry.reason);
}

/// The driver compiles for the GPU's `a` target where there is one, whatever the module declares, and ptxas
/// gives such a target all the shared memory that a block can have. An H200 confirms both bounds.
std::optional<std::uint64_t> most_static_shared(Target gpu) {
  if (gpu.most_capable().suffix == Suffix::base) return kPortableSharedBytes;
  const std::optional<Limits> known = limits(gpu);
  return known ? std::optional<std::uint64_t>(known->shared_per_block_optin) : std::nullopt;
}

void refuse(Load& load, LoadVerdict verdict, std::string reason, std::string advice) {
  load = {.verdict = verdict, .image = load.image, .reason = std::move(reason), .advice = std::move(advice)};
}

void apply_memory(const ptx::StaticMemory& memory, Target gpu, Load& load) {
  const std::optional<std::uint64_t> most = most_static_shared(gpu);
  if (memory.constant > kMostConstantBytes) {
    refuse(
        load, LoadVerdict::no_image,
        fmt::format("Its PTX has {} bytes of constant memory (line {}), and a module may have {}.",
                    text::grouped(memory.constant), memory.constant_line, text::grouped(kMostConstantBytes)),
        "Move the largest constant arrays to global memory.");
  } else if (memory.shared > most.value_or(kPortableSharedBytes)) {
    const std::string has =
        fmt::format("The kernel {} (PTX line {}) has {} bytes of static shared memory",
                    text::printable(memory.kernel, 80), memory.kernel_line, text::grouped(memory.shared));
    const std::string name = to_string(gpu.base());
    if (!most)
      return refuse(load, LoadVerdict::unknown,
                    fmt::format("{}, and the limit of {} is not known.", has, name), "");
    refuse(load, LoadVerdict::no_image, fmt::format("{}, and {} allows {}.", has, name, text::grouped(*most)),
           fmt::format("Cut its shared arrays to {} bytes.", text::grouped(*most)));
  }
}

void apply_lines(const PtxReport& ptx, Load& load) {
  if (!ptx.errors.empty()) {
    refuse(load, LoadVerdict::no_image, "It does not compile as declared. " + line_sentence(ptx.errors[0]),
           ptx.min_target ? fmt::format("The lowest header that compiles is .version {} with .target {}.",
                                        to_string(*ptx.min_ptx), to_string(*ptx.min_target))
                          : "No one .target has all of its instructions.");
  } else if (!ptx.open.empty() && loads(load.verdict)) {
    refuse(load, LoadVerdict::unknown, "It may not compile. " + line_sentence(ptx.open[0]),
           "Compile it with ptxas.");
  }
}

/// The lines tell what the header cannot: whether another target would do, and which suffix it needs.
void refine_remedy(const PtxReport& ptx, const loading::Situation& situation, Load& load) {
  const auto on = std::ranges::find(ptx.gpus, situation.gpu, &advise::PtxOnGpu::gpu);
  if (on == ptx.gpus.end()) return;
  if (on->blockers.size() > 1) {
    load.reason += " " + line_sentence(on->blockers[1]);
    load.remedy.reset();
    load.advice =
        "Changing the .target is not enough: that GPU needs a version of the code without those "
        "instructions.";
  } else if (on->retarget) {
    const bool needs_suffix = on->retarget->suffix != Suffix::base;
    load.remedy = loading::remedy_by_building(situation, needs_suffix ? on->retarget : std::nullopt);
  }
}

}  // namespace

PtxModules::PtxModules(std::span<const names::Gpu> gpus, const CheckOptions& options) : options_(options) {
  for (const names::Gpu& gpu : gpus) {
    if (gpu.target.is_nvidia())
      situations_.push_back(
          {gpu.target, options.driver ? std::optional(options.driver->version()) : std::nullopt});
  }
}

binary::PtxReader PtxModules::reader() {
  return {[this](std::size_t entry, std::span<const Image> container) { return is_wanted(entry, container); },
          [this](std::string_view text, PtxOrigin origin) { return read(text, origin); }};
}

bool PtxModules::is_wanted(std::size_t entry, std::span<const Image> container) const {
  // ptxas has compiled the same text for a target with the lowest limits.
  const Target target = container[entry].target;
  const auto vouches = [&](const Image& image) {
    return image.kind == binary::Kind::cubin && image.target.number == target.number &&
           image.target.suffix != Suffix::a;
  };
  return std::ranges::none_of(container, vouches) &&
         std::ranges::any_of(situations_, [&](const loading::Situation& situation) {
           return loading::picked_image(container, situation) == entry;
         });
}

std::optional<std::size_t> PtxModules::read(std::string_view text, PtxOrigin origin) {
  // nvcc has had ptxas check the lines of an entry, which leaves its memory.
  if (origin == PtxOrigin::fatbin && ptx::declared_bytes(text, ".shared") <= kPortableSharedBytes &&
      ptx::declared_bytes(text, ".const") <= kMostConstantBytes) {
    return std::nullopt;
  }
  const bool is_file = origin == PtxOrigin::file;
  advise::PtxCheckOptions wanted{.toolkit =
                                     options_.driver ? std::optional(options_.driver->cuda) : std::nullopt};
  for (const names::Gpu& gpu : options_.gpus) wanted.gpus.push_back(gpu.target);
  Module module;
  try {
    module.report = advise::check_ptx(
        text, options_.atlas != nullptr ? *options_.atlas : atlas::Atlas::shipped(), wanted);
    const PtxReport& ptx = *module.report;
    const bool unremarkable = ptx.errors.empty() && ptx.open.empty() &&
                              ptx.memory.shared <= kPortableSharedBytes &&
                              ptx.memory.constant <= kMostConstantBytes;
    if (unremarkable && !is_file) return std::nullopt;
  } catch (const ptx::SyntaxError& error) {
    if (is_file) throw;
    module.syntax_error = fmt::format("line {}: {}", error.line(), error.what());
  }
  const std::lock_guard lock(mutex_);
  modules_.push_back(std::move(module));
  return modules_.size() - 1;
}

const PtxReport* PtxModules::report_of(const Image& image) const {
  if (!image.ptx_report) return nullptr;
  const std::optional<PtxReport>& report = modules_[*image.ptx_report].report;
  return report ? &*report : nullptr;
}

void PtxModules::apply(std::span<const Image> images, const loading::Situation& situation, Load& load) const {
  if (load.lacks_target()) {
    if (const PtxReport* const ptx = images.size() == 1 ? report_of(images[0]) : nullptr)
      refine_remedy(*ptx, situation, load);
    return;
  }
  if (!loads(load.verdict) || !images[*load.image].ptx_report) return;
  const Module& module = modules_[*images[*load.image].ptx_report];
  if (!module.report) {
    return refuse(load, LoadVerdict::unknown,
                  fmt::format("Its PTX was not understood ({}).", module.syntax_error), "");
  }
  apply_memory(module.report->memory, situation.gpu, load);
  apply_lines(*module.report, load);
}

}  // namespace gpuatlas::commands
