#include "gpuatlas/sass/kernel.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <set>

#include "gpuatlas/base/text.hpp"
#include "gpuatlas/os/parallel.hpp"
#include "gpuatlas/probe/statement.hpp"
#include "gpuatlas/sass/typed.hpp"

namespace gpuatlas::sass {
namespace {

using Members = std::vector<std::size_t>;

/// Enough to hide nvdisasm's start-up, and few enough that a failed batch is cheap to repeat.
constexpr std::size_t kKernelsPerCubin = 1500;
constexpr std::string_view kKernelPrefix = "form";

const ptx::RegisterClass* class_by_name(std::string_view name) {
  const std::string_view prefix = name.substr(0, name.find_first_of("0123456789"));
  if (!text::to_integer(name.substr(prefix.size()))) return nullptr;
  const auto* found = std::find_if(ptx::kRegisterClasses.begin(), ptx::kRegisterClasses.end(),
                                   [&](const ptx::RegisterClass& kind) { return kind.prefix == prefix; });
  return found == ptx::kRegisterClasses.end() ? nullptr : found;
}

std::vector<ptx::PatternRegister> registers_in(std::string_view code) {
  std::vector<ptx::PatternRegister> registers;
  for (std::size_t at = code.find('%'); at != std::string_view::npos; at = code.find('%', at + 1)) {
    const std::string_view name = code.substr(at, code.find_first_of(" \t,;.|+-{}[]()<", at) - at);
    const ptx::RegisterClass* const kind = class_by_name(name);
    const auto same = [&](const ptx::PatternRegister& reg) { return reg.name == name; };
    if (kind == nullptr || std::any_of(registers.begin(), registers.end(), same)) continue;
    const bool address = text::trim(code.substr(0, at)).ends_with('[');
    registers.push_back({std::string(name), std::string(kind->type), true, !address, address});
  }
  return registers;
}

std::string context_text(const Subject& subject, ptx::Need::Place place, std::string_view separator) {
  std::string result;
  for (const ptx::Need* need : subject.needs) {
    if (need->place == place) result.append(separator).append(need->text);
  }
  return result;
}

struct KernelBatch {
  const toolkit::Ptxas& ptxas;
  Target target;
  std::span<const Kernel> kernels;
  std::string_view preamble;
  const CubinSink& sink;
  std::vector<std::string>& errors;

  /// One kernel a line, so that an error's line names the kernel.
  toolkit::Compilation compile(const Members& members) const {
    std::set<const ptx::Need*> needs;
    for (const std::size_t index : members)
      needs.insert(kernels[index].needs.begin(), kernels[index].needs.end());
    std::string module =
        fmt::format(".version {} .target {} .address_size 64", to_string(ptxas.ptx), to_string(target));
    std::set<std::string_view> declared;
    for (const ptx::Need* need : needs) {
      if (need->place == ptx::Need::kModule && declared.insert(need->text).second)
        module.append(" ").append(need->text);
    }
    module.append(" ").append(preamble);
    for (const std::size_t index : members) {
      module.append("\n.visible .entry ").append(kernel_name(index)).append(kernels[index].text);
    }
    return toolkit::compile(ptxas, module + "\n", target, toolkit::Stage::kCubin);
  }

  /// Records an error for at least one member of a failed run, unless they fail only together.
  void blame(const Members& members, const toolkit::Compilation& run) const {
    constexpr std::size_t kFirstKernelLine = 2;
    bool blamed = false;
    for (const toolkit::Diagnostic& diagnostic : run.diagnostics) {
      const std::size_t member = members.size() == 1 ? 0 : diagnostic.line - kFirstKernelLine;
      if (diagnostic.severity == toolkit::Diagnostic::kAdvisory || member >= members.size()) continue;
      if (errors[members[member]].empty()) errors[members[member]] = diagnostic.text;
      blamed = true;
    }
    if (members.size() == 1 && !run.fault.empty()) errors[members[0]] = run.fault;
    if (blamed || members.size() == 1) return;
    for (const Members& half : halves(members)) {
      if (const toolkit::Compilation part = compile(half); !part.ok) blame(half, part);
    }
  }

  void settle(Members members) const {
    while (!members.empty()) {
      toolkit::Compilation run = compile(members);
      if (run.ok) return sink(members, std::move(run.cubin));
      blame(members, run);
      if (std::erase_if(members, [&](std::size_t index) { return !errors[index].empty(); }) > 0) continue;
      for (const Members& half : halves(members)) settle(half);
      return;
    }
  }

  static std::array<Members, 2> halves(const Members& members) {
    const auto middle = members.begin() + static_cast<std::ptrdiff_t>(members.size() / 2);
    return {Members(members.begin(), middle), Members(middle, members.end())};
  }
};

}  // namespace

Subject subject_of(const ptx::Form& form) {
  probe::Statement statement = probe::prepare(form.text);
  Subject subject{.code = std::move(statement.code), .needs = std::move(statement.needs)};
  if (!form.pattern.empty()) {
    subject.registers = ptx::pattern_registers(form.pattern);
  } else {
    subject.registers = registers_in(subject.code);
    if (const auto written = subject.registers.empty() ? std::nullopt : written_names(subject.code)) {
      for (ptx::PatternRegister& reg : subject.registers) reg.written = written->contains(reg.name);
    }
  }
  return subject;
}

const ptx::RegisterClass& class_of(const ptx::PatternRegister& reg) { return *class_by_name(reg.name); }

Kernel write_kernel(const Subject& subject, const Surroundings& around) {
  std::string parameters = around.parameters + context_text(subject, ptx::Need::kParameter, ", ");
  if (parameters.starts_with(',')) parameters.erase(0, 2);
  std::string body = fmt::format("({}) {}{} {{", parameters, around.directives,
                                 context_text(subject, ptx::Need::kDirective, " "));
  for (const ptx::PatternRegister& reg : subject.registers) {
    body.append(" .reg .").append(class_of(reg).type).append(" ").append(reg.name).append(";");
  }
  body += fmt::format(" {} {{{} {}{} }} {} ret; }}", around.before,
                      context_text(subject, ptx::Need::kBefore, " "), subject.code,
                      context_text(subject, ptx::Need::kAfter, " "), around.after);
  std::replace(body.begin(), body.end(), '\n', ' ');
  return {std::move(body), subject.needs};
}

std::string kernel_name(std::size_t index) { return fmt::format("{}{}", kKernelPrefix, index); }

std::optional<std::size_t> kernel_index(std::string_view name) {
  if (!name.starts_with(kKernelPrefix)) return std::nullopt;
  return text::to_integer(name.substr(kKernelPrefix.size()));
}

std::vector<std::string> compile_kernels(const toolkit::Ptxas& ptxas, Target target,
                                         std::span<const Kernel> kernels, const CompileOptions& options,
                                         const CubinSink& sink) {
  const std::size_t threads = options.jobs != 0 ? options.jobs : os::core_count();
  const std::size_t most =
      std::clamp((kernels.size() + threads - 1) / threads, kKernelsWorthAThread, kKernelsPerCubin);
  const std::size_t parts = (kernels.size() + most - 1) / most;
  std::vector<std::string> errors(kernels.size());
  const KernelBatch batch{ptxas, target, kernels, options.preamble, sink, errors};
  os::parallel_for(parts, options.jobs, [&](std::size_t part) {
    // Neighbours stay together: forms that crash ptxas come in runs, and would otherwise sink every batch.
    const std::size_t first = kernels.size() * part / parts;
    Members members(kernels.size() * (part + 1) / parts - first);
    std::iota(members.begin(), members.end(), first);
    batch.settle(std::move(members));
  });
  return errors;
}

}  // namespace gpuatlas::sass
