#include "gpuatlas/loading/main_code.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <limits>
#include <map>
#include <set>

#include "gpuatlas/base/text.hpp"
#include "gpuatlas/loading/alternatives.hpp"
#include "gpuatlas/toolkit.hpp"

namespace gpuatlas::loading {
namespace {

using binary::Image;
using binary::NameKind;

/// Code for this many generations, not all of it with a suffix, is meant for every GPU.
constexpr std::size_t kGeneralGenerations = 3;
/// One object that was built with other flags makes two lists of targets in a file. More show a plan.
constexpr std::size_t kPlannedLists = 3;
/// This many parts that load are a library in their own right, and no stray object.
constexpr std::size_t kSubstantialParts = 10;
/// Fewer than one part in this many is a rarity.
constexpr std::size_t kRarity = 20;

struct Part {
  const PartGroup& group;
  Outcome& outcome;

  bool is_main() const { return outcome.standing == Standing::main; }
  /// It has code for the GPU. The rule leaves the driver aside, so that updating that makes no new gap or
  /// failure.
  bool works() const {
    return loads(outcome.load.verdict) || outcome.load.verdict == LoadVerdict::driver_too_old;
  }
  bool lacks_target() const { return is_main() && outcome.load.lacks_target(); }
  std::size_t count() const { return group.offsets.size(); }
};

using Parts = std::vector<Part>;

template <class Predicate>
std::size_t count_parts(const Parts& parts, Predicate counts) {
  std::size_t total = 0;
  for (const Part& part : parts) total += counts(part) ? part.count() : 0;
  return total;
}

bool is_general(std::span<const Image> images) {
  return generations(images) >= kGeneralGenerations && !has_only_suffixes(images);
}

/// How many parts must load before these count as optional for their suffix. It takes more where the list
/// also has plain targets, like FlashAttention 3's sm_80 and sm_90a, as that may be the list of the whole
/// package.
std::size_t parts_that_excuse_suffix(std::span<const Image> images) {
  if (has_only_suffixes(images)) return 1;
  const bool any_suffix =
      std::ranges::any_of(images, [](const Image& image) { return image.target.suffix != Suffix::base; });
  return any_suffix && !is_general(images) ? kSubstantialParts : std::numeric_limits<std::size_t>::max();
}

bool is_for_newer_gpus(const PartGroup& group, Target gpu) {
  return gpu.is_nvidia() && std::ranges::all_of(group.images, [&](const Image& image) {
           return image.target.number > gpu.number;
         });
}

/// Whether its kernel is named after one of its targets, as in `flash_fwd_sm80` or `ampere_sgemm`.
bool is_named_for_its_target(const PartGroup& group) {
  const std::string name = text::lower(group.example);
  return std::ranges::any_of(group.images, [&](const Image& image) {
    const std::string plain = to_string(image.target.base());
    const std::string generation = text::lower(architecture(image.target));
    return text::contains(name, plain) || text::contains(name, fmt::format("sm{}", image.target.number)) ||
           (!generation.empty() && text::contains(name, generation));
  });
}

class MainCode {
 public:
  MainCode(std::span<const PartGroup> groups, std::span<Outcome> outcomes, Target gpu,
           const MainCodeOptions& options)
      : gpu_(gpu), options_(options) {
    for (std::size_t i = 0; i < groups.size(); ++i) {
      const Part part{groups[i], outcomes[i]};
      part.outcome.standing =
          part.group.role == PartRole::relinkable ? Standing::link_input : owner_of(part.group);
      Parts& list = part.group.role == PartRole::relinkable ? relinkable_ : parts_;
      list.push_back(part);
    }
  }

  void find() {
    if (options_.strict) demand_every_part();
    promote_if_none_is_main();
    if (!options_.strict) {
      leave_out_other_vendor();
      for (const auto& [name, module] : main_modules()) leave_out_kernels_for_other_gpus(module);
      choose_among_alternatives();
      leave_out_files_for_other_gpus();
      judge_stand_alone_files_as_a_set();
      leave_out_vendor_ptx_past_the_driver();
      if (options_.in_environment) leave_out_uncalled_libraries();
    }
    allow_for_relinking();
  }

 private:
  std::map<std::string_view, Parts> main_modules() const {
    std::map<std::string_view, Parts> modules;
    for (const Part& part : parts_) {
      if (part.is_main()) modules[part.group.module].push_back(part);
    }
    return modules;
  }

  void demand_every_part() {
    for (const Part& part : parts_) {
      const bool linked_library = part.group.dependency && part.outcome.standing == Standing::library;
      if (part.outcome.standing != Standing::link_input && !linked_library)
        part.outcome.standing = Standing::main;
    }
  }

  /// A package of nothing but a vendor's libraries, or of objects, is judged by those.
  void promote_if_none_is_main() {
    for (const Standing standing : {Standing::library, Standing::unused, Standing::link_input}) {
      if (std::ranges::any_of(parts_, &Part::is_main)) return;
      if (options_.in_environment && standing != Standing::library) return;
      for (const Part& part : parts_) {
        if (part.outcome.standing == standing && !is_tool(part.group.name_kind))
          part.outcome.standing = Standing::main;
      }
    }
  }

  void leave_out_other_vendor() {
    const auto is_foreign = [&](const Part& part) {
      return part.group.images.front().vendor() != gpu_.vendor;
    };
    const auto is_native = [&](const Part& part) { return part.is_main() && !is_foreign(part); };
    if (!options_.more_loads && std::ranges::none_of(parts_, is_native)) return;
    for (const Part& part : parts_) {
      if (part.is_main() && is_foreign(part)) part.outcome.standing = Standing::other_vendor;
    }
  }

  /// Within one library. A part for older GPUs alone is a failure, unless something shows that it was meant.
  void leave_out_kernels_for_other_gpus(const Parts& module) const {
    const std::size_t working = count_parts(module, std::mem_fn(&Part::works));
    const std::size_t failing = count_parts(module, std::mem_fn(&Part::lacks_target));
    const bool planned = builds_each_kernel_for_its_own_targets(module);
    const bool has_own_generation = std::ranges::any_of(
        module, [](const Part& part) { return part.works() && !is_general(part.group.images); });
    const bool general_works = std::ranges::any_of(
        module, [](const Part& part) { return part.works() && is_general(part.group.images); });
    for (const Part& part : module) {
      const PartGroup& group = part.group;
      if (working == 0 || group.role == PartRole::stand_alone) continue;
      const bool by_hand = group.role == PartRole::embedded;
      if (!part.lacks_target() && !(by_hand && part.outcome.load.verdict == LoadVerdict::unknown)) continue;
      const bool narrow = !is_general(group.images);
      const bool rare = narrow && failing * kRarity < working;
      const bool has_twin = narrow && has_own_generation && is_named_for_its_target(group);
      const bool falls_back = narrow && general_works && owner_of(group) == Standing::library;
      if (by_hand || planned || rare || has_twin || falls_back) part.outcome.standing = Standing::other_gpus;
    }
  }

  /// Whether the file has many lists of targets, and the general one with the most code loads.
  static bool builds_each_kernel_for_its_own_targets(const Parts& module) {
    struct Total {
      std::uint64_t bytes = 0;
      bool works = true;
    };
    std::map<std::set<Target>, Total> lists;
    for (const Part& part : module) {
      std::set<Target> list;
      for (const Image& image : part.group.images) list.insert(image.target);
      Total& total = lists[list];
      if (part.group.role != PartRole::embedded && is_general(part.group.images))
        total.bytes += part.group.bytes;
      total.works &= part.works();
    }
    const Total& largest =
        std::ranges::max_element(lists, {}, [](const auto& list) { return list.second.bytes; })->second;
    return lists.size() >= kPlannedLists && largest.bytes != 0 && largest.works;
  }

  /// Lower is better.
  static int rank(const Parts& module) {
    using enum LoadVerdict;
    constexpr LoadVerdict kBestFirst[] = {native, jit, unknown, driver_too_old, no_image};
    int worst = 0;
    for (const Part& part : module)
      worst = std::max<int>(worst, std::ranges::find(kBestFirst, part.outcome.load.verdict) - kBestFirst);
    return worst;
  }

  /// Of files that differ only in a release or a target, the best counts. So it is for `k.ptx` and `k.cubin`.
  void choose_among_alternatives() const {
    std::map<std::string, std::vector<Parts>> sets;
    for (const auto& [name, module] : main_modules()) {
      std::string pattern = alternative_name(name).pattern;
      const std::size_t extension = pattern.rfind('.');
      if (module.front().group.role == PartRole::stand_alone && extension != std::string::npos)
        pattern.resize(extension);
      sets[pattern].push_back(module);
    }
    for (const auto& [pattern, files] : sets) {
      // Of equals the last, whose release is the newest.
      const Parts& best = *std::min_element(files.rbegin(), files.rend(),
                                            [](const Parts& a, const Parts& b) { return rank(a) < rank(b); });
      const bool may_be_unread = options_.more_loads && text::contains(pattern, "*");
      for (const Parts& file : files) {
        if (&file == &best && !may_be_unread) continue;
        for (const Part& part : file) part.outcome.standing = Standing::alternative;
      }
    }
  }

  /// Across the package. Code that needs a suffix or a newer GPU is optional where other code loads.
  void leave_out_files_for_other_gpus() const {
    // A library that auditwheel copied in does not show that the package's own kernels are optional.
    const bool all_copied =
        std::ranges::all_of(parts_, [](const Part& part) { return !part.is_main() || is_copied(part); });
    const auto is_working = [&](const Part& part) {
      return part.is_main() && part.works() && part.group.role == PartRole::registered &&
             (all_copied || !is_copied(part));
    };
    const std::size_t working =
        count_parts(parts_, is_working) + (options_.more_loads ? kSubstantialParts : 0);
    const auto is_newer = [&](const Part& part) {
      return part.lacks_target() && !has_only_suffixes(part.group.images) &&
             is_for_newer_gpus(part.group, gpu_);
    };
    // Code for one generation beside code for the next is as likely to be two objects with different flags.
    const std::size_t broad = count_parts(
        parts_, [&](const Part& part) { return is_working(part) && generations(part.group.images) > 1; });
    const bool newer_is_optional = working >= kSubstantialParts || broad >= count_parts(parts_, is_newer);
    for (const Part& part : parts_) {
      if (!part.lacks_target() || part.group.role == PartRole::stand_alone) continue;
      if (working >= parts_that_excuse_suffix(part.group.images) || (is_newer(part) && newer_is_optional))
        part.outcome.standing = Standing::other_gpus;
    }
  }

  static bool is_copied(const Part& part) { return text::contains(part.group.file, ".libs/"); }

  /// The program opens only the files for the GPU that it finds. If none is for this GPU, they are optional
  /// beside other code that loads, unless they are meant to cover every GPU.
  void judge_stand_alone_files_as_a_set() const {
    std::vector<Image> images;
    bool one_works = options_.more_loads;
    bool other_code_works = false;
    for (const Part& part : parts_) {
      if (!part.is_main()) continue;
      if (part.group.role == PartRole::stand_alone) {
        images.insert(images.end(), part.group.images.begin(), part.group.images.end());
        // The containers of one file that was named are not a set of files.
        one_works |= !part.lacks_target() && !part.group.module.empty();
      } else {
        other_code_works |= part.works();
      }
    }
    if (!one_works && !(other_code_works && !is_general(images))) return;
    for (const Part& part : parts_) {
      if (part.group.role == PartRole::stand_alone && part.lacks_target())
        part.outcome.standing = Standing::other_gpus;
    }
  }

  /// NVIDIA supports its libraries on every driver of their major release, though some of their PTX is newer.
  void leave_out_vendor_ptx_past_the_driver() const {
    const auto is_native = [](const Part& part) {
      return part.is_main() && part.outcome.load.verdict == LoadVerdict::native;
    };
    if (std::ranges::none_of(parts_, is_native)) return;
    for (const Part& part : parts_) {
      const Load& load = part.outcome.load;
      if (!part.is_main() || load.verdict != LoadVerdict::driver_too_old ||
          owner_of(part.group) != Standing::library)
        continue;
      if (part.group.images[*load.image].kind == binary::Kind::ptx) part.outcome.standing = Standing::library;
    }
  }

  /// pip installs all of a framework's libraries, whichever GPU the machine has.
  void leave_out_uncalled_libraries() const {
    for (const Part& part : parts_) {
      const bool foreign = part.group.images.front().vendor() != gpu_.vendor;
      const bool uncalled = part.group.name_kind == NameKind::optional ||
                            (foreign && part.group.name_kind == NameKind::library);
      if (part.lacks_target() && uncalled) part.outcome.standing = Standing::library;
    }
  }

  /// Where no linked cubin fits, the driver links the relocatable copies afresh, if all of them fit.
  void allow_for_relinking() const {
    const std::size_t working =
        count_parts(parts_, [](const Part& part) { return part.is_main() && part.works(); });
    const std::size_t failing = count_parts(parts_, std::mem_fn(&Part::lacks_target));
    std::map<std::string_view, bool> relinks;
    for (const Part& copy : relinkable_)
      relinks.try_emplace(copy.group.file, true).first->second &= copy.works();
    for (const Part& part : parts_) {
      const bool cubins_alone = std::ranges::count(part.group.images, binary::Kind::ptx, &Image::kind) == 0;
      if (!part.lacks_target() || !cubins_alone || !relinks[part.group.file]) continue;
      // A file that is named for a release is opened only under that release, which does not know this GPU.
      const std::optional<Version> release = alternative_name(part.group.file).cuda;
      if (release && release < min_toolkit(gpu_.base())) continue;
      // Frameworks link a library such as NCCL statically, and that does not make their other kernels
      // doubtful.
      if (!options_.strict && failing * kRarity < working) part.outcome.standing = Standing::other_gpus;
      part.outcome.load.verdict = LoadVerdict::unknown;
      part.outcome.load.reason = fmt::format(
          "No linked cubin fits {}. The file keeps relocatable code (-rdc) that does, and the driver "
          "will try to link that as it loads; only a run shows whether it can.",
          to_string(gpu_.base()));
    }
  }

  Target gpu_;
  const MainCodeOptions& options_;
  Parts parts_;
  Parts relinkable_;
};

}  // namespace

std::string_view standing_name(Standing standing) {
  switch (standing) {
    case Standing::main: return "main";
    case Standing::other_gpus: return "other-gpus";
    case Standing::alternative: return "alternative";
    case Standing::other_vendor: return "other-vendor";
    case Standing::library: return "library";
    case Standing::tool: return "tool";
    case Standing::unused: return "unused";
    case Standing::link_input: break;
  }
  return "link-input";
}

bool is_vendor_library(NameKind kind, bool dependency) {
  return kind == NameKind::library || kind == NameKind::optional ||
         (kind == NameKind::framework && dependency);
}

Standing owner_of(const PartGroup& group) {
  if (group.role == PartRole::unlinked) return Standing::link_input;
  if (is_tool(group.name_kind)) return Standing::tool;
  if (group.name_kind == NameKind::test || group.in_object || group.images.front().vendor() == Vendor::none)
    return Standing::unused;
  return is_vendor_library(group.name_kind, group.dependency) ? Standing::library : Standing::main;
}

void find_main_code(std::span<const PartGroup> groups, std::span<Outcome> outcomes, Target gpu,
                    const MainCodeOptions& options) {
  MainCode(groups, outcomes, gpu, options).find();
}

}  // namespace gpuatlas::loading
