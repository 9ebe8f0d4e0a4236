#include <fmt/format.h>

#include <algorithm>

#include "gpuatlas/advise/archs_toolkit.hpp"
#include "gpuatlas/advise/explain_diagnose.hpp"
#include "gpuatlas/base/error.hpp"
#include "gpuatlas/base/text.hpp"

// Architecture lists that a tool refused. The readers of `archs` say what is wrong with them.
namespace gpuatlas::advise {
namespace {

std::string as_sentence(std::string clause) {
  if (!clause.empty() && clause[0] >= 'a' && clause[0] <= 'z')
    clause[0] = static_cast<char>(clause[0] - 'a' + 'A');
  return clause + ".";
}

/// What the newest release of the tool makes of the text. If it is not that syntax, `mistake` says why.
std::optional<Reading> try_reading(std::string_view list, std::string_view syntax, Advice& mistake) {
  ReadOptions options;
  choose_syntax(syntax, options);
  options.native_gpus = [] { return std::vector{nvidia_target(80)}; };
  try {
    return read_list(list, options);
  } catch (const Error& error) {
    mistake = {as_sentence(std::string("this is ") + error.what()), as_sentence(error.fix())};
    return std::nullopt;
  }
}

/// CMake prints the value on lines of its own. The last line holds only what the log puts before each.
std::string printed_value(std::string_view block) {
  const std::size_t last = block.rfind('\n');
  if (last == std::string_view::npos) return std::string(text::trim(block));
  const std::size_t prefix = text::split(block.substr(last), " \t\r\n").size();
  std::vector<std::string_view> words;
  for (const std::string_view line : text::lines(block.substr(0, last))) {
    const std::vector<std::string_view> all = text::split(line, " \t");
    words.insert(words.end(), all.begin() + static_cast<std::ptrdiff_t>(std::min(prefix, all.size())),
                 all.end());
  }
  return fmt::format("{}", fmt::join(words, " "));
}

/// The `a` targets that reach the same GPUs as these family targets.
std::string without_family(const std::vector<Target>& targets) {
  ArchList members;
  for (const Target member : toolkit_targets(newest_toolkit().cuda)) {
    const auto covers = [&](Target target) { return target.suffix == Suffix::f && includes(member, target); };
    if (member.suffix == Suffix::a && std::ranges::any_of(targets, covers)) members.add_cubin(member);
  }
  return members.empty() ? "the `a` target of each chip" : "`" + spell(members, Syntax::cmake)->list + "`";
}

Advice old_pytorch(Target target, std::string_view entry) {
  if (const std::optional<Version> gone = dropped_in(target); gone && target.number < 75) {
    return {fmt::format("This PyTorch does not have {} in its fixed table of architectures.", entry),
            fmt::format("Remove it from TORCH_CUDA_ARCH_LIST, or use a PyTorch release that has it, with {}.",
                        toolkit_range(target))};
  }
  std::string fix = fmt::format("Upgrade PyTorch, with {}.", toolkit_range(target));
  std::optional<Target> older = target.suffix == Suffix::base ? std::nullopt : std::optional(target.base());
  for (const NvidiaChip& chip : kNvidiaChips) {
    const Target candidate = nvidia_target(chip.number);
    const bool earlier = min_toolkit(candidate) < min_toolkit(target) && candidate < target && !chip.tegra;
    if (earlier && target.suffix == Suffix::base) older = candidate;
  }
  if (older) {
    fix += fmt::format(
        " Or end TORCH_CUDA_ARCH_LIST at an entry that it knows, such as {}+PTX, which reaches that GPU.",
        dotted_name(*older));
  }
  return {fmt::format(
              "`{}` is well formed, but this PyTorch is too old to know it. With no TORCH_CUDA_ARCH_LIST, "
              "the entry is the detected GPU.",
              entry),
          fix};
}

}  // namespace

std::optional<Diagnosis> diagnose_bad_gencode(const LogHit& hit, const LogFacts& /*facts*/) {
  std::string flags = fmt::format("-gencode arch={0},code={1}", hit.value("arch"),
                                  hit.value(hit.values.contains("code") ? "code" : "arch"));
  if (const std::optional<Target> twice = target_in(hit, "twice")) {
    const Target plain = twice->suffix == Suffix::a ? *twice : twice->base();
    flags = fmt::format("-gencode arch={0},code={1} -gencode arch={2},code={1}", virtual_name(plain),
                        to_string(plain), virtual_name(plain.with_suffix(Suffix::f)));
  }
  Advice mistake;
  std::optional<Reading> reading = try_reading(flags, "nvcc", mistake);
  if (!reading) return Diagnosis{mistake};
  // The rules were stricter before 13.1.
  if (reading->refusals.empty()) reading = read_list(flags, {.syntax = Syntax::nvcc, .toolkit = {13, 0}});
  return reading->refusals.empty() ? std::nullopt : std::optional(Diagnosis{reading->refusals.front()});
}

std::optional<Diagnosis> diagnose_cmake_list(const LogHit& hit, const LogFacts& /*facts*/) {
  const std::string list = printed_value(hit.value("list"));
  Advice mistake;
  const std::optional<Reading> reading = try_reading(list, "cmake", mistake);
  if (!reading) return Diagnosis{mistake};
  const std::string valid = fmt::format("`{}` is valid, but this CMake is too old: its check does not know",
                                        text::printable(list, 80));
  const auto has = [&](Suffix suffix) {
    return std::ranges::count(reading->named, suffix, &Target::suffix) > 0;
  };
  if (has(Suffix::f)) {
    return Diagnosis{
        {valid + " the suffix `f`.",
         fmt::format("Upgrade CMake to 3.31.8, or 4.0.2 or later. Or list {} in place of the family.",
                     without_family(reading->named))}};
  }
  if (has(Suffix::a)) {
    return Diagnosis{{valid + " the suffix `a`.",
                      "Upgrade CMake to 3.25.1 or later, or set the list to OFF and pass "
                      "the -gencode flags yourself."}};
  }
  return Diagnosis{
      {valid + " that value.", "Upgrade CMake to 3.24 or later, or list the numbers of your GPUs."}};
}

std::optional<Diagnosis> diagnose_torch_arch(const LogHit& hit, const LogFacts& /*facts*/) {
  const std::string_view entry = text::trim(hit.value("name"));
  if (entry.starts_with('{')) return std::nullopt;  // The line of a traceback that raises it.
  if (entry.empty()) {
    return Diagnosis{
        {"TORCH_CUDA_ARCH_LIST has an empty entry: a trailing or leading `;`, two spaces, or a space "
         "beside a `;`. PyTorch splits at every one.",
         "Remove the extra separator, as in `TORCH_CUDA_ARCH_LIST=\"8.0;8.6+PTX\"`."}};
  }
  if (entry.ends_with("+PTX+PTX")) {
    return Diagnosis{
        {"For an extension, a name such as Ampere or Hopper already includes +PTX, and this one has it "
         "twice.",
         "Remove +PTX after the name in TORCH_CUDA_ARCH_LIST, or use numbers."}};
  }
  if (text::contains(entry, "\"") || text::contains(entry, "'")) {
    return Diagnosis{
        {"The value of TORCH_CUDA_ARCH_LIST holds quote marks, which `set` on Windows and environment "
         "files do not remove.",
         "Set it without them: `set TORCH_CUDA_ARCH_LIST=8.6;8.9`."}};
  }
  Advice mistake;
  const std::optional<Reading> reading = try_reading(entry, "torch", mistake);
  if (!reading) return Diagnosis{mistake};
  if (reading->named.empty() || !is_plausible(reading->named.back()) || reading->named.back().is_amd()) {
    return Diagnosis{reading->refusals.empty()
                         ? Advice{"That is no CUDA architecture.", "AMD targets go in PYTORCH_ROCM_ARCH."}
                         : reading->refusals.front()};
  }
  if (entry == "native" || entry == "Auto" || entry == "All" || entry == "Common") {
    return Diagnosis{
        {fmt::format("This PyTorch does not take `{}` here. Only its CMake build knows Auto, All and Common, "
                     "and only newer extension builds know native.",
                     entry),
         "Unset TORCH_CUDA_ARCH_LIST to build for the visible GPUs, or list numbers, as in `8.0;9.0+PTX`."}};
  }
  const Target target = reading->named.back();
  if (try_reading(entry, hit.value("parser"), mistake))
    return Diagnosis{old_pytorch(target, text::printable(entry))};
  const Target known = target.suffix == Suffix::f ? target.most_capable() : target.renamed();
  return Diagnosis{
      {fmt::format("PyTorch's table for extensions has no `{}`, even in recent releases{}.",
                   text::printable(entry),
                   target.suffix == Suffix::f ? ": it has no family (`f`) target" : ""),
       fmt::format(
           "{} pass `-gencode arch={},code={}` in the extension's nvcc flags, which turns the list off.",
           known == target ? "Remove it from TORCH_CUDA_ARCH_LIST, or"
                           : "Write " + dotted_name(known) + " instead, or",
           virtual_name(target), to_string(target))}};
}

}  // namespace gpuatlas::advise
