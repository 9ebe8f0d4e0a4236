#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "gpuatlas/target.hpp"

// Three relations between targets. None can stand in for another:
//
//   includes(sm_100, sm_100f)      no:  `.target sm_100` may not use tcgen05
//   compiles_for(sm_100f, sm_100)  yes: ptxas builds it for -arch=sm_100
//   compiles_for(sm_90, sm_100)    yes: PTX reaches every later GPU
//   loads_on(sm_90, sm_100)        no:  machine code stays within its major version
namespace gpuatlas {

enum class Answer : std::uint8_t { no, yes, unknown };

/// What stands between code and a target.
enum class Obstacle : std::uint8_t {
  none,
  other_vendor,
  too_old,          ///< The code is for something newer.
  other_chip,       ///< `a` code is for one chip.
  other_family,     ///< `f` code is for one family.
  lacks_suffix,     ///< The chip is right, but the target needs an `f` or an `a`.
  other_major,      ///< Cubins stay within a major version.
  tegra,            ///< Cubins do not cross between a Jetson's chip and others.
  orin_cuda13,      ///< Unknown: CUDA 13.2 lifted that for Orin; 13.0 and other pairs are open.
  renamed,          ///< Unknown: an sm_101 cubin on the same chip as sm_110.
  other_processor,  ///< AMD.
  not_in_generic,   ///< AMD.
  xnack,            ///< AMD.
  sramecc,          ///< AMD.
  not_in_tables,    ///< Unknown: a new AMD processor, or another Apple chip.
  no_ptx,           ///< Only NVIDIA has PTX.
};

using Reason = FixedString<199>;

/// The answer of a relation. It is true only for a yes.
struct Compatibility {
  Obstacle obstacle = Obstacle::none;
  Target code;  ///< What the code was written or built for.
  Target host;  ///< What was asked to take it.

  constexpr Answer answer() const {
    if (obstacle == Obstacle::none) return Answer::yes;
    const bool open = obstacle == Obstacle::orin_cuda13 || obstacle == Obstacle::renamed ||
                      obstacle == Obstacle::not_in_tables;
    return open ? Answer::unknown : Answer::no;
  }
  constexpr explicit operator bool() const { return obstacle == Obstacle::none; }

  /// A clause with no full stop, such as "sm_90a code is for that one chip, and sm_100 is another". Empty
  /// for a yes.
  constexpr Reason why_not() const {
    Reason text;
    for (const char letter : wording()) {
      if (letter == '<' || letter == '>') {
        text << (letter == '<' ? code : host).name().view();
      } else {
        text << letter;
      }
    }
    return text;
  }

 private:
  /// `<` stands for `code` and `>` for `host`.
  constexpr std::string_view wording() const {
    switch (obstacle) {
      case Obstacle::none: break;
      case Obstacle::other_vendor: return "< and > are from different vendors";
      case Obstacle::too_old: return "> is older than <";
      case Obstacle::other_chip: return "< code is for that one chip, and > is another";
      case Obstacle::other_family: return "< code is for that one family, and > is in another";
      case Obstacle::lacks_suffix: return "> lacks the instructions that the suffix of < adds";
      case Obstacle::other_major: return "a cubin for < stays within its major version, and > is in another";
      case Obstacle::tegra: return "cubins do not cross between < and >, as one is a Jetson (Tegra) chip";
      case Obstacle::orin_cuda13:
        return "cubins did not cross between < and >, as one is a Jetson (Tegra) chip; from CUDA 13.2 "
               "Orin loads sm_80 and sm_86, and no run confirms more";
      case Obstacle::renamed:
        return "CUDA 13 renamed < to >, and no run confirms that cubins under the old name still load";
      case Obstacle::other_processor: return "< code is for that one processor, and > is another";
      case Obstacle::not_in_generic: return "< does not cover >";
      case Obstacle::xnack: return "< and > differ in their xnack setting";
      case Obstacle::sramecc: return "< and > differ in their sramecc setting";
      case Obstacle::not_in_tables: return "the tables do not say whether < code runs on >";
      case Obstacle::no_ptx: return "only NVIDIA targets have PTX, and < is not one";
    }
    return {};
  }
};

namespace detail {

/// Whether PTX for `code` reaches the chip of `host`, whatever the suffix of `host`.
constexpr Obstacle between_chips(Target code, Target host) {
  if (code.suffix == Suffix::a && code.renamed().number != host.renamed().number) return Obstacle::other_chip;
  if (code.suffix == Suffix::f && code.family() != host.family()) return Obstacle::other_family;
  return host.number < code.number ? Obstacle::too_old : Obstacle::none;
}

constexpr Obstacle between_processors(Target code, Target host) {
  if (code.base() == host.base()) return Obstacle::none;
  if (!code.generic) return Obstacle::other_processor;
  if (generic_target(host).value_or(Target{}) == code.base()) return Obstacle::none;
  const bool may_cover = code.version().major == host.version().major && !host.generic &&
                         (amd_processor(code) == nullptr || amd_processor(host) == nullptr);
  return may_cover ? Obstacle::not_in_tables : Obstacle::not_in_generic;
}

constexpr Obstacle amd_load_obstacle(Target code, Target gpu) {
  const auto clash = [](Setting a, Setting b) { return a != Setting::any && b != Setting::any && a != b; };
  if (const Obstacle obstacle = between_processors(code, gpu); obstacle != Obstacle::none) return obstacle;
  if (clash(code.xnack, gpu.xnack)) return Obstacle::xnack;
  return clash(code.sramecc, gpu.sramecc) ? Obstacle::sramecc : Obstacle::none;
}

constexpr Obstacle cubin_load_obstacle(Target code, Target gpu, Version cuda) {
  if (code.number == gpu.number) return Obstacle::none;
  if (code.renamed().number == gpu.renamed().number) {
    // A driver for CUDA 12 knows Thor only as sm_101.
    const bool old_name = cuda != Version{} && cuda.major < 13;
    if (code.number < gpu.number) return old_name ? Obstacle::none : Obstacle::renamed;
    return old_name ? Obstacle::too_old : Obstacle::none;
  }
  if (code.suffix == Suffix::a) return Obstacle::other_chip;
  if (code.number / 10 != gpu.number / 10) return Obstacle::other_major;
  if (gpu.number < code.number) return Obstacle::too_old;
  if (!is_tegra(code) && !is_tegra(gpu)) return Obstacle::none;
  // PyTorch 2.15 encodes this in torch/cuda/__init__.py, and public runs on an AGX Orin agree.
  if (gpu.number == 87 && cuda >= Version{13, 2}) return Obstacle::none;
  return gpu.number / 10 == 8 && cuda.major >= 13 ? Obstacle::orin_cuda13 : Obstacle::tegra;
}

}  // namespace detail

/// Whether code for `target` may use every instruction of `other`. A partial order: sm_100a includes sm_100f
/// and sm_90, but not sm_90a. An AMD processor includes only itself and its generic target.
constexpr Compatibility includes(Target target, Target other) {
  const auto because = [&](Obstacle obstacle) { return Compatibility{obstacle, other, target}; };
  if (target.vendor != other.vendor) return because(Obstacle::other_vendor);
  if (target.is_amd()) return because(detail::between_processors(other, target));
  if (target.metal < other.metal) return because(Obstacle::too_old);
  const Obstacle obstacle = detail::between_chips(other, target);
  return because(obstacle == Obstacle::none && target.suffix < other.suffix ? Obstacle::lacks_suffix
                                                                            : obstacle);
}

/// Whether PTX that says `.target ptx` compiles for `-arch=arch`. For the driver's JIT, `arch` is the GPU's
/// `most_capable()` target. Whether a release knows the two names is a question for toolkit.hpp.
constexpr Compatibility compiles_for(Target ptx, Target arch) {
  const auto because = [&](Obstacle obstacle) { return Compatibility{obstacle, ptx, arch}; };
  if (ptx.vendor != arch.vendor) return because(Obstacle::other_vendor);
  if (!ptx.is_nvidia()) return because(Obstacle::no_ptx);
  const Obstacle obstacle = detail::between_chips(ptx, arch);
  const bool needs_a = obstacle == Obstacle::none && ptx.suffix == Suffix::a && arch.suffix != Suffix::a;
  return because(needs_a ? Obstacle::lacks_suffix : obstacle);
}

/// Whether a cubin or code object built for `code` loads on `gpu`. The suffix of `gpu` plays no part, and an
/// AMD setting that `gpu` leaves out matches either way. `cuda` is the driver's CUDA release, if it is known;
/// only answers about Jetsons depend on it.
constexpr Compatibility loads_on(Target code, Target gpu, std::optional<Version> cuda = std::nullopt) {
  const auto because = [&](Obstacle obstacle) {
    return Compatibility{obstacle, code, gpu.with_suffix(Suffix::base)};
  };
  if (code.vendor != gpu.vendor) return because(Obstacle::other_vendor);
  if (code.is_amd()) return because(detail::amd_load_obstacle(code, gpu));
  if (code.is_apple()) return because(code.number == gpu.number ? Obstacle::none : Obstacle::not_in_tables);
  return because(detail::cubin_load_obstacle(code, gpu, cuda.value_or(Version{})));
}

}  // namespace gpuatlas
