#include "gpuatlas/render/where.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "gpuatlas/advise/archs_list.hpp"
#include "gpuatlas/base/text.hpp"
#include "gpuatlas/names/ranges.hpp"
#include "gpuatlas/render/model.hpp"
#include "gpuatlas/render/table.hpp"
#include "gpuatlas/toolkit.hpp"

namespace gpuatlas::render {
namespace {

using advise::WhereResult;

constexpr Device kWellKnownGpus[] = {
    device("Tesla K80"), device("GTX 980"), device("P100"),     device("GTX 1080"),        device("V100"),
    device("T4"),        device("A100"),    device("RTX 3090"), device("Jetson AGX Orin"), device("RTX 4090"),
    device("H100"),      device("B200"),    device("B300"),     device("Jetson AGX Thor"), device("RTX 5090"),
    device("DGX Spark")};

constexpr std::size_t kGroupsShown = 12;

std::optional<Target> flag_target(const WhereResult& result) {
  if (result.on) return result.compile_for;
  return result.accepted.empty() ? std::nullopt : std::optional(result.accepted.front());
}

/// The atlas begins at one release; the PTX version tells of earlier ones.
std::optional<Version> first_toolkit(const WhereResult& result) {
  if (result.toolkits.empty()) return std::nullopt;
  const std::optional<Version> by_ptx = result.min_ptx ? min_toolkit_for_ptx(*result.min_ptx) : std::nullopt;
  return result.toolkits[0] == result.all_toolkits[0] && by_ptx ? std::min(*by_ptx, result.toolkits[0])
                                                                : result.toolkits[0];
}

std::string toolkit_words(const WhereResult& result, const std::vector<Version>& toolkits) {
  return "CUDA " + names::version_ranges(toolkits, result.all_toolkits);
}

std::string shortened(const std::string& form) {
  constexpr std::size_t kLongest = 110;
  return form.size() <= kLongest ? form : form.substr(0, form.find(' ')) + " ...";
}

std::string verdict_on(const WhereResult& result, const Style& style) {
  const std::string gpu = to_string(result.on->base());
  if (result.compile_for) {
    const std::string how = fmt::format(
        "compile for {}{}", to_string(*result.compile_for),
        result.min_ptx_on ? ", with .version " + to_string(*result.min_ptx_on) + " or later" : "");
    if (result.answer == Answer::unknown)
      return fmt::format("{} on {} it depends on the operands; {}", style.unsure("Cannot tell:"), gpu, how);
    return fmt::format("{} on {}: {}", style.good("Yes"), gpu, how);
  }
  if (result.answer == Answer::unknown) return fmt::format("{} for {}", style.unsure("Cannot tell"), gpu);
  if (!result.on->is_nvidia()) return fmt::format("{} on {}: PTX is for NVIDIA's GPUs", style.bad("No"), gpu);
  if (result.toolkits_on.empty())
    return fmt::format("{} on {}: no target for that GPU has it, in any release", style.bad("No"), gpu);
  return fmt::format("{} on {} with CUDA {}: use {}", style.bad("No"), gpu, to_string(result.toolkit),
                     toolkit_words(result, result.toolkits_on));
}

std::string fact_rows(const WhereResult& result, const Style& style) {
  const auto ranges = [&](const std::vector<Target>& targets) {
    return names::target_ranges(targets, result.offered);
  };
  const TargetList known = known_targets(Vendor::nvidia);
  const std::vector<Target> every_target(known.begin(), known.end());
  Table table;
  if (!result.accepted.empty()) {
    table.add({"targets", style.good(ranges(result.accepted)) +
                              style.dim(" (ptxas " + to_string(result.toolkit) + ")")});
    table.add({"GPUs", fmt::to_string(fmt::join(example_gpus(result.accepted), ", "))});
  } else if (result.possible.empty()) {
    table.add({"targets",
               style.bad("none") + " with ptxas " + to_string(result.toolkit) +
                   (result.toolkits.empty() ? "" : "; " + result.elsewhere + " with the toolkits below")});
  }
  if (!result.possible.empty()) table.add({"perhaps", style.unsure(ranges(result.possible))});
  if (!result.faults.empty()) table.add({"crashes", style.bad("ptxas fails on " + ranges(result.faults))});
  if (result.min_ptx) {
    const std::string first =
        result.min_ptx_first > result.min_ptx
            ? fmt::format(" ({} on {})", to_string(*result.min_ptx_first), to_string(result.accepted.front()))
            : "";
    table.add({"PTX", to_string(*result.min_ptx) + " or later" + first});
  }
  if (const std::optional<Version> first = first_toolkit(result)) {
    const bool earlier = *first < result.toolkits[0];
    table.add({"toolkit", toolkit_words(result, result.toolkits) +
                              (earlier ? style.dim(fmt::format(" (its PTX version dates from CUDA {})",
                                                               to_string(*first)))
                                       : "")});
  }
  if (!result.accepted.empty() && !result.retired.empty())
    table.add(
        {"also", names::target_ranges(result.retired, every_target) + style.dim(" (in other releases)")});
  if (const std::optional<Target> target = flag_target(result))
    table.add({"compile", advise::flags_hint(*target)});
  for (const advise::MachineCode& code : result.machine_code) {
    table.add({&code == result.machine_code.data() ? "SASS" : "",
               fmt::format("{} {}", code.emulated ? style.unsure(code.text) : code.text,
                           style.dim("on " + target_words(code.targets)))});
  }
  return table.text(style, 2);
}

std::string group_rows(const WhereResult& result, const Style& style) {
  Table table({">forms", "targets", "PTX", "for example"});
  for (const advise::FormGroup& group :
       std::span(result.groups).first(std::min(result.groups.size(), kGroupsShown))) {
    table.add({text::grouped(group.forms),
               group.accepted.empty() && !group.toolkits.empty()
                   ? toolkit_words(result, group.toolkits) + " only"
                   : names::target_ranges(group.accepted, result.offered),
               group.min_ptx ? to_string(*group.min_ptx) : "", shortened(group.example)});
  }
  const std::size_t hidden = result.groups.size() - std::min(result.groups.size(), kGroupsShown);
  return table.text(style, 2) + (hidden == 0
                                     ? ""
                                     : fmt::format("  and {}: type more of the mnemonic, or use --json\n",
                                                   text::count(hidden, "more group")));
}

Json version_array(const std::vector<Version>& versions) {
  Json array = Json::array();
  for (const Version version : versions) array.push_back(to_string(version));
  return array;
}

}  // namespace

std::vector<std::string> example_gpus(std::span<const Target> targets) {
  std::vector<std::string> gpus;
  for (const Device& gpu : kWellKnownGpus) {
    const auto same_chip = [&](Target target) { return target.renamed().base() == gpu.target.base(); };
    if (std::any_of(targets.begin(), targets.end(), same_chip)) gpus.emplace_back(gpu.name);
  }
  return gpus;
}

std::string to_text(const WhereResult& result, const Style& style) {
  std::string out =
      style.bold(text::printable(fmt::to_string(fmt::join(text::split(result.query, " \t\r\n"), " ")), 240));
  if (result.kind == WhereResult::kMalformed) {
    out += fmt::format("\n{} {}\n", style.bad("No target accepts it:"), result.problem);
    if (!result.nearest.empty())
      out += fmt::format("Nearest valid forms:\n  {}\n", fmt::join(result.nearest, "\n  "));
    return out;
  }
  if (result.kind != WhereResult::kInstruction) {
    out += style.dim(fmt::format(" ({}{})", text::count(result.forms, "form"),
                                 result.groups.empty() ? "" : "; what takes at least one"));
  }
  out += "\n";
  if (result.on) out += verdict_on(result, style) + "\n";
  out += fact_rows(result, style);
  if (!result.groups.empty()) {
    out += "\n" + group_rows(result, style);
  } else if (result.kind != WhereResult::kInstruction) {
    out += "For example: " + shortened(result.form) + "\n";
  }
  for (const std::string& note : result.notes) out += fmt::format("{} {}\n", style.unsure("Note:"), note);
  return out;
}

Json to_json(const WhereResult& result) {
  constexpr const char* kKinds[] = {"instruction", "mnemonic", "prefix", "malformed"};
  constexpr const char* kAnswers[] = {"no", "yes", "unknown"};
  const auto name_or_null = [](std::optional<Target> target) {
    return target ? Json(to_string(*target)) : Json();
  };
  Json groups = Json::array();
  for (const advise::FormGroup& group : result.groups) {
    groups.push_back({{"accepted", target_array(group.accepted)},
                      {"min_ptx", version_or_null(group.min_ptx)},
                      {"toolkits", version_array(group.toolkits)},
                      {"forms", group.forms},
                      {"example", group.example}});
  }
  Json sass = Json::array();
  for (const advise::MachineCode& code : result.machine_code) {
    sass.push_back(
        {{"targets", target_array(code.targets)}, {"code", code.text}, {"emulated", code.emulated}});
  }
  Json flags = Json::object();
  if (const std::optional<Target> target = flag_target(result)) {
    for (const advise::Spelling& spelling : advise::build_flags(*target))
      flags[std::string(advise::syntax_name(spelling.syntax))] = spelling.setting;
  }
  Json json = {{"query", result.query},
               {"kind", kKinds[result.kind]},
               {"answer", kAnswers[static_cast<std::size_t>(result.answer)]},
               {"toolkit", to_string(result.toolkit)},
               {"accepted", target_array(result.accepted)},
               {"possible", target_array(result.possible)},
               {"faults", target_array(result.faults)},
               {"in_other_releases", target_array(result.retired)},
               {"min_ptx", version_or_null(result.min_ptx)},
               {"min_toolkit", version_or_null(first_toolkit(result))},
               {"toolkits", version_array(result.toolkits)},
               {"gpus", example_gpus(result.accepted)},
               {"flags", std::move(flags)},
               {"form", result.form.empty() ? Json() : Json(result.form)},
               {"groups", std::move(groups)},
               {"sass", std::move(sass)},
               {"problem", result.problem.empty() ? Json() : Json(result.problem)},
               {"nearest", result.nearest},
               {"notes", result.notes}};
  if (result.on) {
    json["on"] = {{"gpu", to_string(result.on->base())},
                  {"compile_for", name_or_null(result.compile_for)},
                  {"min_ptx", version_or_null(result.min_ptx_on)},
                  {"toolkits", version_array(result.toolkits_on)}};
  }
  return json;
}

}  // namespace gpuatlas::render
