#include "gpuatlas/advise/archs_reader.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "gpuatlas/advise/archs_toolkit.hpp"
#include "gpuatlas/base/error.hpp"
#include "gpuatlas/base/text.hpp"

namespace gpuatlas::advise {
namespace {

/// Beyond this many, more notes or refusals would not be read.
constexpr std::size_t kMostRemarks = 32;

template <class Item>
void add_remark(std::vector<Item>& items, Item item) {
  if (items.size() < kMostRemarks && std::ranges::find(items, item) == items.end()) {
    items.push_back(std::move(item));
  }
}

/// Why nvcc, or the ptxas that it starts, will not make `code` from PTX for `arch`. Empty if it will.
std::string gencode_obstacle(Target arch, Target code, Version toolkit) {
  if (code.suffix == Suffix::f && arch.family() != code.family() && toolkit < Version{13, 1}) {
    return fmt::format("before CUDA 13.1, a family cubin needs PTX of that family, and {} is not in it",
                       to_string(arch));
  }
  return std::string(compiles_for(arch, code).why_not().view());
}

/// Clang wants each setting stated in every id of a processor, or in none.
bool settings_clash(Target a, Target b) {
  return a.base() == b.base() && ((a.xnack == Setting::any) != (b.xnack == Setting::any) ||
                                  (a.sramecc == Setting::any) != (b.sramecc == Setting::any));
}

std::string_view example_of(Syntax syntax) {
  constexpr std::string_view kExamples[] = {
      "8.0;8.6;9.0+PTX",      "80-real;86-real;90",  "-gencode arch=compute_80,code=sm_80",
      "--offload-arch=sm_80", "-C target-cpu=sm_80", "gfx90a:xnack-;gfx942"};
  return kExamples[static_cast<int>(syntax)];
}

}  // namespace

std::string ticked(std::string_view text) { return "`" + text::printable(text, 80) + "`"; }

bool is_target_number(std::string_view text) {
  if (text.ends_with('a') || text.ends_with('f')) text.remove_suffix(1);
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

ListReader::ListReader(std::string_view list, Syntax syntax, const ReadOptions& read_options)
    : text(list), options(read_options) {
  result.syntax = syntax;
  const Toolkit* toolkit = find_toolkit(options.toolkit);
  result.ptx_version = (toolkit != nullptr ? *toolkit : newest_toolkit()).ptx;
}

void ListReader::reject(const std::string& cause) const {
  const auto meant = spell(loose_list(text, result.syntax == Syntax::cmake), result.syntax);
  throw BadInput(fmt::format("not {} syntax: {}", syntax_name(result.syntax), cause),
                 meant ? fmt::format("write `{}`", meant->list)
                       : fmt::format("a list looks like `{}`", example_of(result.syntax)));
}

void ListReader::note(std::string sentence) { add_remark(result.notes, std::move(sentence)); }
void ListReader::refuse(Advice advice) { add_remark(result.refusals, std::move(advice)); }

void ListReader::pass_over(std::string_view word) const {
  const bool macro_or_path = word.starts_with("-D") || text::contains(word, "/");
  const std::string_view value = word.substr(word.rfind('=') + 1);
  const bool number = value.find_first_not_of("0123456789") == std::string_view::npos;
  const bool names_target = parse_any_target(value) && (!number || text::contains(word, "arch"));
  const bool holds_one = text::contains(word, "compute_") || text::contains(word, "archsm_");
  if (!macro_or_path && (names_target || (holds_one && !text::contains(word, ".")))) {
    reject(ticked(word) + " names a target, but not in a flag that this compiler has");
  }
}

std::optional<Target> ListReader::nvidia_named(std::string_view digits) {
  const std::optional<Target> target = parse_any_target("sm_" + std::string(digits));
  if (!target) {
    refuse(
        {fmt::format("The compiler has no target numbered {}.", ticked(digits)),
         "A target is the major and the minor version of a compute capability: 80 for 8.0, 120 for 12.0."});
  }
  return target;
}

std::optional<Target> ListReader::amd_named(std::string_view id) {
  if (id == "amdgcnspirv") {
    result.spirv = true;
    return std::nullopt;
  }
  const std::optional<Target> target = parse_any_target(id);
  if (!target || !target->is_amd() || id.substr(0, id.find(':')) != target->base().name().view() ||
      id != text::lower(id)) {
    reject(ticked(id) +
           " is no AMD target id, which is a lower-case processor, then perhaps `:sramecc` and " +
           "`:xnack`, each with a + or -");
  }
  if (!is_plausible(*target)) {
    const bool processor_exists = is_plausible(target->base());
    refuse({fmt::format("{} is refused: {}.", to_string(*target), why_implausible(*target)),
            processor_exists ? fmt::format("Write {}.", to_string(target->base()))
                             : "Use the processor's name, which `gpuatlas detect` prints."});
  } else if (!is_known(*target)) {
    note(to_string(*target) + " is not in the tables, and may need a very new compiler.");
  } else if (target->generic) {
    note("Generic targets need code object version 6, and a ROCm runtime that loads it.");
  } else if (target->number == 90400 || target->number == 90401) {
    note(to_string(*target) + " was withdrawn in favour of gfx942, and recent compilers refuse it.");
  }
  return target;
}

std::vector<Target> ListReader::native() {
  ArchList list;
  for (const Target gpu : options.native_gpus ? options.native_gpus() : std::vector<Target>()) {
    const bool wanted = gpu.is_amd() ? result.syntax == Syntax::hip || result.syntax == Syntax::clang
                                     : gpu.is_nvidia() && result.syntax != Syntax::hip;
    if (wanted)
      list.add_cubin(gpu.is_amd() ? gpu.base() : best_target(gpu, options.toolkit).value_or(gpu).base());
  }
  if (list.empty()) {
    throw CannotTell(
        "this list stands for the GPUs of the machine that builds, and none of its vendor is known",
        "name that machine's GPU with --on");
  }
  note("This list stands for the GPUs of the machine that builds, taken to be " + target_names(list.cubins) +
       ". It never picks an `a` or `f` target.");
  return list.cubins;
}

void ListReader::name(Target target) {
  if (std::ranges::find(result.named, target) == result.named.end()) result.named.push_back(target);
}

void ListReader::cubin(Target target) {
  name(target);
  if (std::ranges::binary_search(result.builds.cubins, target)) add_remark(result.repeated, target);
  result.builds.add_cubin(target);
}

void ListReader::ptx(Target target) {
  name(target);
  result.builds.add_ptx(target);
}

void ListReader::lto(Target target) {
  name(target);
  add_remark(result.lto, target);
}

void ListReader::gencode(Target arch, Target code) {
  name(arch);
  name(code);
  const bool family = arch.suffix == Suffix::f;
  if (const std::string why = gencode_obstacle(arch, code, options.toolkit); !why.empty()) {
    refuse(
        {fmt::format("A cubin for {} cannot be made from {}: {}.", to_string(code), virtual_name(arch), why),
         fmt::format("Write `-gencode arch={},code={}`.", virtual_name(code), to_string(code))});
    return;
  }
  if (family && code.suffix == Suffix::base) code = code.with_suffix(Suffix::f);
  cubin(code);
  if (arch.number != code.number) {
    note(fmt::format("The {} cubin is made from {}, so it uses no newer instruction than that has.",
                     to_string(code), virtual_name(arch)));
  }
  const Target slot = code.suffix == Suffix::a ? code : code.base();
  for (const auto& [other_slot, other_arch] : sources_) {
    if (other_slot != slot) continue;
    if ((other_arch.suffix == Suffix::f) == family) return;
    refuse(
        {fmt::format("nvcc takes both for the same GPU code, and refuses to build {} from plain PTX ({}) and "
                     "from family PTX ({}) together.",
                     to_string(slot), virtual_name(family ? other_arch : arch),
                     virtual_name(family ? arch : other_arch)),
         "Keep one. The family cubin runs on the same GPUs as the plain one; an `a` target may stand beside "
         "either."});
    return;
  }
  sources_.emplace_back(slot, arch);
}

Target ListReader::nvcc_default() {
  const int major = options.toolkit.major;
  const Target target = nvidia_target(major >= 13 ? 75 : major >= 11 ? 52 : 30);
  note(fmt::format("Nothing names a target, so nvcc builds its default, {}.", to_string(target)));
  return target;
}

void ListReader::every_target(bool majors_only) {
  std::optional<Target> newest_major;
  const TargetList targets = toolkit_targets(options.toolkit);
  for (const Target target : targets) {
    if (target.suffix != Suffix::base) continue;
    if (target.number % 10 == 0) newest_major = target;
    if (!majors_only || target.number % 10 == 0 || target == targets[0]) gencode(target, target);
  }
  if (newest_major) ptx(*newest_major);
}

Reading ListReader::finish() && {
  std::ranges::sort(result.named);
  std::vector<Target> nvidia;
  for (std::size_t index = 0; index < result.named.size(); ++index) {
    const Target target = result.named[index];
    // rustc writes the PTX itself, so the toolkit need only read it.
    const bool read_only =
        result.syntax == Syntax::rust && is_plausible(target) && toolkit_reads(options.toolkit, target);
    if (target.is_nvidia() && !read_only) nvidia.push_back(target);
    if (index > 0 && target.is_amd() && settings_clash(result.named[index - 1], target)) {
      refuse(
          {fmt::format("{} and {} cannot be in one list: a setting is stated for every id of a processor, or "
                       "for none.",
                       to_string(result.named[index - 1]), to_string(target)),
           fmt::format("Keep {} alone, which loads either way, or state the setting in each.",
                       to_string(target.base()))});
    }
  }
  if (!result.named.empty() && result.named.front().vendor != result.named.back().vendor) {
    refuse({"One compilation cannot build for both NVIDIA and AMD.", "Give each vendor a list of its own."});
  }
  for (Advice& refusal : toolkit_refusals(nvidia, options.toolkit)) refuse(std::move(refusal));
  return std::move(result);
}

}  // namespace gpuatlas::advise
