#include "gpuatlas/toolkit/ptxas.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <functional>

#include "gpuatlas/base/error.hpp"
#include "gpuatlas/base/text.hpp"
#include "gpuatlas/names/ptxas_target.hpp"
#include "gpuatlas/os/parallel.hpp"
#include "gpuatlas/os/process.hpp"
#include "gpuatlas/toolkit/find.hpp"

namespace gpuatlas::toolkit {
namespace {

constexpr const char* kInput = "/dev/stdin";
/// Page faults are a fifth of ptxas's time, and a heap on huge pages has few.
constexpr const char* kHugePages = "GLIBC_TUNABLES=glibc.malloc.hugetlb=1:glibc.malloc.top_pad=8388608";

os::ProcessResult ask(const Ptxas& ptxas, const std::string& argument, std::string_view input = {}) {
  return os::run_process({ptxas.path, argument}, {.input = input, .time_limit = std::chrono::seconds(20)});
}

/// The help text quotes each allowed value of -arch.
std::vector<Target> ask_targets(const Ptxas& ptxas) {
  const std::string help = ask(ptxas, "--help").out;
  std::vector<Target> targets;
  for (const std::string_view word : text::split(help, "'")) {
    if (!word.starts_with("sm_")) continue;
    if (const std::optional<Target> target = parse_target(word)) targets.push_back(*target);
  }
  std::sort(targets.begin(), targets.end());
  targets.erase(std::unique(targets.begin(), targets.end()), targets.end());
  return targets;
}

/// "Unsupported .version 99.9; current version is '9.0'"
Version ask_ptx_version(const Ptxas& ptxas) {
  const std::string message = ask(ptxas, kInput, ".version 99.9\n").err;
  const std::vector<std::string_view> parts = text::split(message, "'");
  return parts.size() > 1 ? parse_version(parts[1]).value_or(Version{}) : Version{};
}

bool is_internal_error(const Diagnostic& diagnostic) {
  return diagnostic.severity != Diagnostic::kAdvisory &&
         (text::glob_match("*internal*error*", diagnostic.text) ||
          text::glob_match("*internal*failure*", diagnostic.text) ||
          text::glob_match("*allocation failure*", diagnostic.text));
}

/// Throws unless it compiles a valid kernel and refuses an invalid one. A ptxas that is killed for memory, or
/// a wrapper that does nothing, would otherwise have its failure reported as verdicts.
void require_working(const Ptxas& ptxas) {
  const Target target = ptxas.targets.front();
  constexpr std::array<std::string_view, 2> kBodies = {"ret;", "add.u32 %undeclared;"};
  std::array<Compilation, kBodies.size()> runs;
  os::parallel_for(kBodies.size(), 0, [&](std::size_t i) {
    const std::string module = fmt::format(".version {}\n.target {}\n.address_size 64\n.entry k() {{ {} }}\n",
                                           to_string(ptxas.ptx), to_string(target), kBodies[i]);
    runs[i] = compile(ptxas, module, target, Stage::kCompile, std::chrono::seconds(20));
  });
  const auto& [valid, invalid] = runs;
  std::string problem = valid.fault.empty() ? invalid.fault : valid.fault;
  if (problem.empty() && !valid.ok) problem = "it refuses an empty kernel: " + valid.diagnostics.front().text;
  if (problem.empty() && invalid.ok) problem = "it accepts an invalid instruction";
  if (problem.empty()) return;
  throw CannotTell(
      fmt::format("{} does not work: {}", text::printable(ptxas.path.string()), text::printable(problem)),
      "name another with --ptxas");
}

}  // namespace

bool Ptxas::has(Target target) const { return std::binary_search(targets.begin(), targets.end(), target); }

void Ptxas::require(Target target) const { names::ptxas_target({target}, version, targets); }

std::vector<Target> Ptxas::resolve(const std::vector<std::string>& lists) const {
  std::vector<Target> chosen;
  for (const std::string& list : lists) {
    for (const names::Gpu& gpu : names::resolve_gpus(list))
      chosen.push_back(names::ptxas_target(gpu, version, targets));
  }
  return chosen;
}

Ptxas open_ptxas(const std::optional<std::string>& given) {
  Ptxas ptxas{.path = find_tool("ptxas", given)};
  const std::array<std::function<void()>, 3> questions = {
      [&] { ptxas.ptx = ask_ptx_version(ptxas); },
      [&] { ptxas.version = tool_version(ptxas.path, "ptxas"); },
      [&] { ptxas.targets = ask_targets(ptxas); },
  };
  os::parallel_for(questions.size(), 0, [&](std::size_t i) { questions[i](); });
  if (ptxas.targets.empty() || ptxas.ptx == Version{}) {
    throw CannotTell(fmt::format("{} does not name its targets and PTX version", ptxas.path.string()),
                     "use a ptxas from CUDA 11.8 or later");
  }
  require_working(ptxas);
  return ptxas;
}

std::vector<Diagnostic> parse_diagnostics(std::string_view output) {
  // "ptxas FILE, line 6; error   : TEXT" or "ptxas fatal   : TEXT". The first word is the program's name.
  const std::string located = fmt::format(" {}, line ", kInput);
  std::vector<Diagnostic> diagnostics;
  for (const std::string_view line : text::lines(output)) {
    const std::size_t colon = line.find(" : ");
    const std::string_view head = colon == std::string_view::npos ? "" : text::trim(line.substr(0, colon));
    const std::string_view message = text::trim(head.empty() ? line : line.substr(colon + 3));
    if (message.empty() || message == "Ptx assembly aborted due to errors") continue;
    Diagnostic& diagnostic = diagnostics.emplace_back(Diagnostic{.text = std::string(message)});
    if (head.ends_with("error")) diagnostic.severity = Diagnostic::kError;
    if (head.ends_with("fatal")) diagnostic.severity = Diagnostic::kFatal;
    if (const std::size_t at = head.find(located); at != std::string_view::npos) {
      const std::string_view rest = head.substr(at + located.size());
      diagnostic.line =
          static_cast<std::size_t>(text::to_integer(rest.substr(0, rest.find(';'))).value_or(0));
    }
  }
  return diagnostics;
}

Compilation compile(const Ptxas& ptxas, std::string_view module, Target target, Stage stage,
                    std::chrono::milliseconds time_limit) {
  std::string arch = to_string(target);
  // Before 12.9, ptxas refuses the virtual names of some targets with a suffix.
  if (stage == Stage::kParse && (target.suffix == Suffix::base || ptxas.version >= Version{12, 9}))
    arch.replace(0, 2, "compute");
  os::ProcessResult run = os::run_process(
      {ptxas.path, "-arch=" + arch, kInput, "-o", stage == Stage::kCubin ? "/proc/self/fd/1" : "/dev/null"},
      {.input = module, .time_limit = time_limit, .environment = {kHugePages}});
  Compilation result{.ok = run.ok(), .diagnostics = parse_diagnostics(run.err), .cubin = std::move(run.out)};
  if (result.ok) return result;
  const auto& all = result.diagnostics;
  if (run.timed_out) {
    result.fault =
        fmt::format("ptxas did not finish in {:g} s", static_cast<double>(time_limit.count()) / 1000);
  } else if (run.signal != 0) {
    result.fault = fmt::format("ptxas crashed: {} (signal {})", ::strsignal(run.signal), run.signal);
  } else if (const auto internal = std::find_if(all.begin(), all.end(), is_internal_error);
             internal != all.end()) {
    result.fault = internal->text;
  } else if (std::all_of(all.begin(), all.end(),
                         [](auto& d) { return d.severity == Diagnostic::kAdvisory; })) {
    result.fault = fmt::format("ptxas exited with {} and named no error", run.exit_code);
  }
  return result;
}

}  // namespace gpuatlas::toolkit
