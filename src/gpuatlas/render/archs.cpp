#include "gpuatlas/render/archs.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "gpuatlas/render/model.hpp"
#include "gpuatlas/render/table.hpp"

namespace gpuatlas::render {
namespace {

using advise::LoadVerdict;

constexpr LoadVerdict kReachVerdicts[] = {LoadVerdict::native, LoadVerdict::jit, LoadVerdict::driver_too_old,
                                          LoadVerdict::unknown, LoadVerdict::no_image};

std::string arch_words(const std::vector<Target>& targets) {
  return targets.empty() ? "none" : target_words(targets);
}

std::vector<Target> chips_with(const advise::ArchsResult& result, LoadVerdict verdict) {
  std::vector<Target> chips;
  for (const advise::Reach& reach : result.reach) {
    if (reach.verdict == verdict) chips.push_back(reach.gpu);
  }
  return chips;
}

bool is_amd_list(const advise::Reading& list) {
  return list.named.empty() ? list.spirv : list.named[0].is_amd();
}

std::string painted_reach(LoadVerdict verdict, const Style& style) {
  const std::string_view name = verdict_name(verdict);
  return loads(verdict)                    ? style.good(name)
         : verdict == LoadVerdict::unknown ? style.unsure(name)
                                           : style.bad(name);
}

std::string archs_heading(const advise::ArchsResult& result, const Style& style) {
  const advise::Reading& list = result.list;
  const bool amd = is_amd_list(list);
  Table table;
  table.add({amd ? "code objects" : "cubins", arch_words(list.builds.cubins)});
  if (!amd) table.add({"PTX", arch_words(list.builds.ptx)});
  if (!list.lto.empty()) table.add({"LTO", arch_words(list.lto)});
  return fmt::format("{} {} list{}\n{}", list.refusals.empty() ? style.good("Valid") : style.bad("Refused"),
                     syntax_name(list.syntax), amd ? "" : " for CUDA " + to_string(result.toolkit),
                     table.text(style, 2));
}

std::string archs_reach_section(const advise::ArchsResult& result, const Style& style) {
  Table table;
  for (const LoadVerdict verdict : kReachVerdicts) {
    const std::vector<Target> chips = chips_with(result, verdict);
    if (chips.empty()) continue;
    const bool rest = verdict == LoadVerdict::no_image && is_amd_list(result.list);
    table.add({painted_reach(verdict, style), rest ? "every other processor" : arch_words(chips)});
  }
  return "\n" + style.bold("Reaches") + "\n" + table.text(style, 2);
}

/// The translation alone if one was asked for, else every form that builds the same.
std::string archs_spellings(const advise::ArchsResult& result, const Style& style) {
  std::string lines;
  const auto add = [&](const advise::Spelling& spelling) {
    lines += fmt::format("  {:<5}  {}\n", syntax_name(spelling.syntax), spelling.setting);
  };
  if (result.translated && result.translated->syntax != result.list.syntax) {
    add(*result.translated);
  } else if (result.list.refusals.empty()) {
    for (const advise::Spelling& spelling : spellings(result.list.builds)) {
      if (spelling.builds == result.list.builds) add(spelling);
    }
  }
  return lines.empty() ? "" : "\n" + style.bold("Written for") + "\n" + lines;
}

}  // namespace

std::string to_text(const advise::ArchsResult& result, const Style& style) {
  std::string out = archs_heading(result, style);
  const auto section = [&](const std::string& title, const Table& table) {
    out += "\n" + title + "\n" + table.text(style, 2);
  };
  for (const advise::Advice& refusal : result.list.refusals) {
    Table table;
    table.add({"cause", refusal.cause});
    table.add({"fix", refusal.fix});
    out += "\n" + table.text(style, 2);
  }
  for (const auto& [label, reach] : result.on) {
    if (!result.list.refusals.empty() && loads(reach.verdict)) continue;
    Table table;
    table.add({painted_reach(reach.verdict, style), reach.reason});
    if (!reach.fix.empty()) table.add({"fix", reach.fix});
    section(style.bold("On " + label), table);
  }
  if (!result.reach.empty()) out += archs_reach_section(result, style);
  if (!result.redundant.empty()) {
    Table table;
    for (const advise::Redundancy& spare : result.redundant) {
      table.add({to_string(spare.target) + (spare.ptx ? " PTX" : ""), spare.reason});
    }
    section(style.bold("Redundant"), table);
  }
  out += archs_spellings(result, style);
  if (!result.list.notes.empty()) {
    Table table;
    for (const std::string& note : result.list.notes) table.add({note});
    section(style.bold("Notes"), table);
  }
  return out;
}

Json to_json(const advise::ArchsResult& result) {
  const advise::Reading& list = result.list;
  const bool valid = list.refusals.empty();
  Json out = {{"syntax", syntax_name(list.syntax)},
              {"toolkit", is_amd_list(list) ? Json() : Json(to_string(result.toolkit))},
              {"valid", valid},
              {"cubins", target_array(list.builds.cubins)},
              {"ptx", target_array(list.builds.ptx)},
              {"lto", target_array(list.lto)},
              {"translated", result.translated ? Json(result.translated->list) : Json()},
              {"setting", result.translated ? Json(result.translated->setting) : Json()},
              {"problems", Json::array()},
              {"gpus", Json::array()},
              {"reach", Json::object()},
              {"redundant", Json::array()},
              {"notes", list.notes}};
  for (const advise::Advice& refusal : list.refusals) {
    out["problems"].push_back({{"cause", refusal.cause}, {"fix", refusal.fix}});
  }
  for (const auto& [label, reach] : result.on) {
    out["gpus"].push_back(
        {{"name", label},
         {"target", to_string(reach.gpu)},
         {"verdict", valid || !loads(reach.verdict) ? Json(verdict_name(reach.verdict)) : Json()},
         {"reason", valid || !loads(reach.verdict) ? reach.reason : "The list does not build."},
         {"fix", reach.fix.empty() ? Json() : Json(reach.fix)}});
  }
  for (const LoadVerdict verdict : kReachVerdicts) {
    const std::vector<Target> chips = chips_with(result, verdict);
    if (!chips.empty()) out["reach"][std::string(verdict_name(verdict))] = target_array(chips);
  }
  for (const advise::Redundancy& spare : result.redundant) {
    out["redundant"].push_back({{"target", to_string(spare.target)},
                                {"kind", spare.ptx ? "ptx" : "cubin"},
                                {"unused", spare.unused},
                                {"reason", spare.reason}});
  }
  return out;
}

}  // namespace gpuatlas::render
