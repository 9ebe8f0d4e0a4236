#include "gpuatlas/advise/archs_toolkit.hpp"

#include <fmt/format.h>

#include <map>

#include "gpuatlas/advise/remedy_text.hpp"

namespace gpuatlas::advise {
namespace {

Advice no_such_target(Target target) {
  const std::string why(why_implausible(target));
  const bool suffix_only = is_plausible(target.base());
  return {fmt::format("There is no {}: {}.", to_string(target), why),
          suffix_only ? fmt::format("Write it with no suffix: {}.", to_string(target.base()))
                      : "Use your GPU's compute capability, which `gpuatlas detect` prints."};
}

Advice renamed_target(Target target, std::optional<Version> toolkit) {
  const Target old_name = nvidia_target(101, target.suffix);
  const Target new_name = old_name.renamed();
  Advice advice{fmt::format("CUDA 13.0 renamed Jetson Thor's {} to {}, and no release takes both names.",
                            to_string(old_name), to_string(new_name)),
                fmt::format("Write {} ({}) from CUDA 13.0 on, and {} ({}) for {}.", to_string(new_name),
                            dotted_name(new_name), to_string(old_name), dotted_name(old_name),
                            toolkit_range(old_name))};
  if (toolkit) return advice;
  advice.cause += target == old_name ? " This toolkit is 13.0 or later, or too old for either name."
                                     : " This toolkit is older than that.";
  if (target == new_name) advice.fix += " If Thor is not your GPU, remove it from the list.";
  return advice;
}

Advice dropped_targets(std::span<const Target> targets, Version dropped) {
  const std::string names = target_names(targets);
  return {fmt::format("CUDA {} removed {}; its oldest target is {}.", to_string(dropped), names,
                      to_string(toolkit_targets(dropped)[0])),
          fmt::format("Remove {} from the list, or stay on CUDA {} or earlier if you need such GPUs.", names,
                      to_string(*last_toolkit(targets.front())))};
}

Advice early_toolkit(std::span<const Target> targets, Version first, std::optional<Version> toolkit) {
  const std::string names = target_names(targets);
  const Target target = targets.front();
  Advice advice{
      fmt::format("{} is too old for {}, which came with CUDA {}.",
                  toolkit ? "CUDA " + to_string(*toolkit) : "The toolkit", names, to_string(first)),
      fmt::format("Upgrade to CUDA {} or later, or remove {} from the list.", to_string(first), names)};
  // With no toolkit known, it is at best the release before.
  const Toolkit* before = find_toolkit(first);
  while (before != std::begin(kToolkits) && (before->cuda == first || !before->released)) --before;
  const Version have = toolkit.value_or(before->cuda);
  if (const auto own = target.suffix == Suffix::base ? std::nullopt : best_target(target, have)) {
    advice.fix += fmt::format(" CUDA {} builds {} for that chip.", to_string(have), to_string(*own));
  } else if (const auto older = newest_ptx_for(target, have)) {
    advice.fix +=
        fmt::format(" With {}CUDA {}, PTX for {} ({}) still reaches that GPU through the driver's JIT.",
                    toolkit ? "" : "an older one such as ", to_string(have), to_string(*older),
                    entry_for({{*older}, {*older}}, std::nullopt));
  }
  return advice;
}

}  // namespace

std::string target_names(std::span<const Target> targets) {
  std::string names;
  for (std::size_t index = 0; index < targets.size(); ++index) {
    if (index > 0) names += index + 1 == targets.size() ? " and " : ", ";
    names += targets[index].name().view();
  }
  return names;
}

std::string toolkit_range(Target target) {
  const std::optional<Version> first = min_toolkit(target);
  const std::optional<Version> last = last_toolkit(target);
  if (!first) return "a CUDA release after " + to_string(newest_toolkit().cuda);
  if (!last) return fmt::format("CUDA {} or later", to_string(*first));
  if (*first == *last) return "CUDA " + to_string(*first);
  if (*first == kToolkits[0].cuda) return fmt::format("CUDA {} or earlier", to_string(*last));
  return fmt::format("CUDA {} to {}", to_string(*first), to_string(*last));
}

std::vector<Advice> toolkit_refusals(std::span<const Target> targets, std::optional<Version> toolkit) {
  std::vector<Advice> refusals;
  std::map<Version, std::vector<Target>> dropped;
  std::map<Version, std::vector<Target>> too_new;
  for (const Target target : targets) {
    if (toolkit && is_plausible(target) && toolkit_builds(*toolkit, target)) continue;
    const std::optional<Version> gone = dropped_in(target);
    const bool thor = target.renamed().number == 110;
    if (!is_plausible(target)) {
      refusals.push_back(no_such_target(target));
    } else if (!is_known(target)) {
      if (toolkit > newest_toolkit().cuda) continue;
      refusals.push_back({fmt::format("{} is not in the tables: no CUDA release up to {} has it.",
                                      to_string(target), to_string(newest_toolkit().cuda)),
                          "Check the number, or use a newer toolkit."});
    } else if (thor && (!toolkit || toolkit_reads(*toolkit, nvidia_target(101, target.suffix)))) {
      refusals.push_back(renamed_target(target, toolkit));
    } else if (gone && (!toolkit || *toolkit >= *gone)) {
      dropped[*gone].push_back(target);
    } else {
      too_new[*min_toolkit(target)].push_back(target);
    }
  }
  for (const auto& [version, group] : dropped) refusals.push_back(dropped_targets(group, version));
  for (const auto& [version, group] : too_new) refusals.push_back(early_toolkit(group, version, toolkit));
  return refusals;
}

std::optional<Target> newest_ptx_for(Target gpu, Version toolkit) {
  std::optional<Target> newest;
  for (const Target target : toolkit_targets(toolkit)) {
    const bool other_tegra = is_tegra(target) && target.number != gpu.number;
    if (target.suffix == Suffix::base && !other_tegra && compiles_for(target, gpu)) newest = target;
  }
  return newest;
}

}  // namespace gpuatlas::advise
