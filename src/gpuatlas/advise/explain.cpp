#include "gpuatlas/advise/explain.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <map>
#include <stdexcept>

#include "gpuatlas/advise/explain_diagnose.hpp"
#include "gpuatlas/base/text.hpp"
#include "gpuatlas/device.hpp"
#include "gpuatlas/os/mapped_file.hpp"

namespace gpuatlas::advise {
namespace {

constexpr std::pair<std::string_view, Diagnoser*> kDiagnosers[] = {
    {"unknown-target", diagnose_unknown_target},
    {"unknown-processor", diagnose_unknown_processor},
    {"unknown-ptx-feature", diagnose_unknown_ptx_feature},
    {"ptx-too-new", diagnose_ptx_too_new},
    {"ptx-too-old-for-target", diagnose_ptx_too_old},
    {"ptx-for-other-target", diagnose_ptx_for_other_target},
    {"link-too-new", diagnose_link_too_new},
    {"deprecated-target", diagnose_deprecated_target},
    {"bad-gencode", diagnose_bad_gencode},
    {"cmake-list", diagnose_cmake_list},
    {"torch-arch", diagnose_torch_arch},
    {"instruction-target", diagnose_instruction_target},
    {"instruction-floor", diagnose_instruction_floor},
    {"instruction-ptx", diagnose_instruction_ptx},
    {"unknown-instruction", diagnose_unknown_instruction},
    {"static-shared", diagnose_static_shared},
    {"shared-memory", diagnose_shared_memory},
    {"launch-bounds", diagnose_launch_bounds},
    {"gpu-too-old", diagnose_gpu_too_old},
    {"not-built-for-gpu", diagnose_not_built},
    {"no-kernel-image", diagnose_no_kernel_image},
    {"compiled-out", diagnose_compiled_out},
    {"ptx-newer-than-driver", diagnose_ptx_newer_than_driver},
    {"driver-too-old", diagnose_driver_too_old},
    {"no-code-object", diagnose_no_code_object},
    {"amd-override", diagnose_amd_override},
};

constexpr std::size_t kMostSubjects = 6;

template <class Value>
std::optional<Value> the_only(const std::set<Value>& values) {
  return values.size() == 1 ? std::optional(*values.begin()) : std::nullopt;
}

std::optional<Target> gpu_in(const LogHit& hit) {
  if (const std::optional<Target> gpu = parse_target(hit.value("gpu"))) return gpu->base();
  const std::string name =
      fmt::format("{}{} {}", hit.value("device"), hit.value("series"), hit.value("model"));
  const Device* device = name.size() > 1 ? find_device(text::trim(name)) : nullptr;
  return device == nullptr ? std::nullopt : std::optional(device->target.base());
}

/// A log that names two GPUs, drivers or toolkits says nothing sure about either.
LogFacts gather_facts(const std::vector<LogHit>& hits, const ExplainOptions& options) {
  LogFacts facts{options};
  facts.hits = &hits;
  std::set<Target> gpus;
  std::set<Target> flags;
  std::set<Version> drivers;
  std::set<Version> toolkits;
  for (const LogHit& hit : hits) {
    facts.tools.insert(hit.rule->tool);
    if (const std::optional<Target> gpu = gpu_in(hit)) gpus.insert(*gpu);
    if (hit.rule->kind != "fact") continue;
    if (const std::optional<Target> flag = target_in(hit, "flag")) flags.insert(*flag);
    if (const std::optional<Version> driver = version_in(hit, "driver")) {
      if (driver->is_driver() || find_toolkit(*driver) != nullptr) drivers.insert(*driver);
    }
    if (const std::optional<Version> toolkit = version_in(hit, "toolkit"))
      toolkits.insert(toolkit->without_patch());
  }
  if (!facts.gpu) facts.gpu = the_only(gpus);
  if (!facts.driver) facts.driver = the_only(drivers);
  if (!facts.toolkit) facts.toolkit = the_only(toolkits);
  facts.flag = the_only(flags);
  return facts;
}

/// `wording` with each `{name}` replaced by that value of the hit.
std::string filled(std::string_view wording, const LogHit& hit) {
  std::string sentence;
  for (std::size_t open = 0; (open = wording.find('{')) != std::string_view::npos;) {
    const std::size_t close = wording.find('}', open);
    sentence += wording.substr(0, open);
    sentence += text::printable(hit.value(wording.substr(open + 1, close - open - 1)), 80);
    wording.remove_prefix(close + 1);
  }
  return sentence.append(wording);
}

std::optional<Diagnosis> diagnose(const LogHit& hit, const LogFacts& facts) {
  const ErrorRule& rule = *hit.rule;
  if (rule.kind == "fact") return std::nullopt;
  if (!rule.cause.empty()) return Diagnosis{{filled(rule.cause, hit), filled(rule.fix, hit)}};
  for (const auto& [kind, diagnoser] : kDiagnosers) {
    if (kind == rule.kind) return diagnoser(hit, facts);
  }
  throw std::logic_error(fmt::format("the error kind {} has no cause", rule.kind));
}

std::string subject_list(std::vector<std::string> subjects) {
  if (subjects.size() > kMostSubjects) {
    const std::size_t more = subjects.size() - kMostSubjects + 1;
    subjects.resize(kMostSubjects);
    subjects.back() = fmt::format("{} more", more);
  }
  const std::string last = subjects.back();
  subjects.pop_back();
  return subjects.empty() ? last : fmt::format("{} and {}", fmt::join(subjects, ", "), last);
}

}  // namespace

std::optional<Target> target_in(const LogHit& hit, std::string_view name) {
  return parse_any_target(hit.value(name));
}

std::optional<Version> version_in(const LogHit& hit, std::string_view name) {
  return parse_version(hit.value(name));
}

std::optional<std::int64_t> integer_in(const LogHit& hit, std::string_view name) {
  const std::string_view digits = hit.value(name);
  if (!digits.starts_with("0x")) return text::to_integer(digits);
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(digits.data() + 2, digits.data() + digits.size(), value, 16);
  return error == std::errc() ? std::optional(value) : std::nullopt;
}

Explanation explain(std::string_view log, const ExplainOptions& options) {
  const LogScan scan = scan_log(log, error_rules());
  const LogFacts facts = gather_facts(scan.hits, options);
  Explanation result{{}, scan.left_out, facts};
  std::map<std::pair<std::string, std::string>, std::size_t> by_remedy;
  std::vector<std::vector<std::string>> subjects;
  std::size_t last_line = 0;
  std::size_t last_index = 0;
  for (const LogHit& hit : scan.hits) {
    const std::optional<Diagnosis> diagnosis = diagnose(hit, facts);
    if (!diagnosis) continue;
    const auto& [cause, fix] = diagnosis->advice;
    const auto [place, added] = by_remedy.try_emplace({cause, fix}, result.findings.size());
    const std::size_t index = place->second;
    if (added) {
      const bool warning = diagnosis->harmless || hit.value("severity") == "warning";
      result.findings.push_back({std::string(hit.rule->kind), std::string(hit.rule->tool), warning, hit.line,
                                 0, hit.text, cause, fix});
      subjects.emplace_back();
    }
    // One line often gives an error's name and its text.
    if (hit.line != last_line || index != last_index) result.findings[index].count += hit.count;
    last_line = hit.line;
    last_index = index;
    if (std::ranges::count(subjects[index], diagnosis->subject) == 0)
      subjects[index].push_back(diagnosis->subject);
  }
  for (std::size_t index = 0; index < subjects.size(); ++index) {
    std::string& cause = result.findings[index].cause;
    if (const std::size_t mark = cause.find(Diagnosis::kSubjects); mark != std::string::npos) {
      cause.replace(mark, Diagnosis::kSubjects.size(), subject_list(subjects[index]));
    }
  }
  std::ranges::stable_sort(result.findings, {}, &Finding::warning);
  return result;
}

Explanation explain_file(const std::filesystem::path& path, const ExplainOptions& options) {
  Explanation result;
  os::InputStream input(path);
  os::with_bytes(input,
                 [&](std::string_view log, const os::ReleasePages&) { result = explain(log, options); });
  return result;
}

}  // namespace gpuatlas::advise
