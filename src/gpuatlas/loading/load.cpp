#include "gpuatlas/loading/load.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <tuple>

#include "gpuatlas/base/text.hpp"
#include "gpuatlas/loading/drivers.hpp"
#include "gpuatlas/toolkit.hpp"

namespace gpuatlas::loading {
namespace {

using binary::Image;
using binary::Kind;

constexpr Version kFirstZstdLevel{12, 4};
constexpr Version kFirstOrinCrossingLevel{13, 2};
constexpr int kFirstTileTarget = 80;

std::string_view kind_noun(Kind kind) {
  switch (kind) {
    case Kind::cubin: return "cubin";
    case Kind::ptx: return "PTX";
    case Kind::lto: return "LTO";
    case Kind::amdgpu: return "code object";
    case Kind::tile_ir: return "Tile IR";
    case Kind::spirv: return "SPIR-V";
    case Kind::unknown: break;
  }
  return "image of an unknown kind";
}

std::string image_label(const Image& image) {
  if (image.target == Target{} && image.kind != Kind::amdgpu) return std::string(kind_noun(image.kind));
  return fmt::format("{} {}", text::printable(image.target_name()), kind_noun(image.kind));
}

bool is_compiled_by_driver(const Image& image) {
  return image.kind == Kind::ptx || image.kind == Kind::tile_ir;
}

/// Something about an image, or its GPU, that a driver must be new enough for.
struct DriverDemand {
  enum Cause : std::uint8_t { gpu, zstd, runtime, orin, image };
  Version level;
  Cause cause = gpu;
};

class Loader {
 public:
  Loader(std::span<const Image> images, const Situation& situation, std::optional<Version> runtime)
      : images_(images), situation_(situation), gpu_(situation.gpu), runtime_(runtime) {
    if (situation.driver && gpu_.is_nvidia()) level_ = cuda_level(*situation.driver);
  }

  std::optional<std::size_t> pick() const {
    const std::optional<std::size_t> machine_code = closest(true, Answer::yes);
    return machine_code ? machine_code : closest(false, Answer::yes);
  }

  Load decide() const {
    const std::optional<std::size_t> picked = pick();
    Load result = picked ? try_image(images_[*picked]) : nothing_fits();
    if (picked) result.image = picked;
    if (loads(result.verdict) || (picked && images_[*picked].is_machine_code())) return result;
    if (const std::optional<std::size_t> doubtful = closest(true, Answer::unknown)) {
      return {LoadVerdict::unknown, doubtful,
              fmt::format("It rests on the {}: {}.", image_label(images_[*doubtful]),
                          match(images_[*doubtful]).why_not().view()),
              another_build()};
    }
    return result;
  }

 private:
  Compatibility match(const Image& image) const {
    // With no driver known, it is one for the image's toolkit, or for Orin one that takes other chips'
    // cubins.
    const bool is_orin = gpu_.base() == nvidia_target(87);
    const std::optional<Version> assumed = is_orin ? kFirstOrinCrossingLevel : image.toolkit;
    if (image.is_machine_code()) return loads_on(image.target, gpu_, level_ ? level_ : assumed);
    Compatibility result = compiles_for(image.target, gpu_.renamed().most_capable());
    result.host = gpu_.with_suffix(Suffix::base);
    return result;
  }

  /// Of equals the driver takes the first, but the last of plain PTX for the GPU's own number.
  std::optional<std::size_t> closest(bool machine_code, Answer answer) const {
    const auto rank = [&](std::size_t index) {
      const Target target = images_[index].target;
      const std::size_t place = !machine_code && target == gpu_.base() ? index : 0;
      return std::tuple(!target.generic, target.number, target.suffix, target.xnack != Setting::on, place);
    };
    std::optional<std::size_t> best;
    for (std::size_t i = 0; i < images_.size(); ++i) {
      const bool wanted = machine_code ? images_[i].is_machine_code() : is_compiled_by_driver(images_[i]);
      if (wanted && match(images_[i]).answer() == answer && (!best || rank(i) > rank(*best))) best = i;
    }
    return best;
  }

  Remedy another_build() const { return remedy_by_building(situation_, specific_target(images_, gpu_)); }

  /// The level that reads the image itself. PTX that is newer than the tables needs one after their last.
  static Version level_for_image(const Image& image) {
    if (image.ptx_version) {
      const Toolkit* level = first_level_for_ptx(*image.ptx_version);
      return level != nullptr ? level->cuda
                              : Version{newest_toolkit().cuda.major, newest_toolkit().cuda.minor + 1};
    }
    const Version toolkit = image.toolkit.value_or(Version{});
    // From CUDA 11, any driver of a major release runs all of its cubins.
    return image.kind == Kind::cubin && toolkit.major >= 11 ? Version{toolkit.major} : toolkit;
  }

  DriverDemand highest_demand(const Image& image) const {
    const bool crosses_to_orin =
        image.kind == Kind::cubin && is_tegra(gpu_) && image.target.renamed().number != gpu_.renamed().number;
    const DriverDemand demands[] = {
        {level_for_image(image), DriverDemand::image},
        {runtime_.value_or(Version{}), DriverDemand::runtime},
        {image.compression == binary::Compression::zstd ? kFirstZstdLevel : Version{}, DriverDemand::zstd},
        {crosses_to_orin ? kFirstOrinCrossingLevel : Version{}, DriverDemand::orin},
        {first_driver_level(gpu_).value_or(Version{}), DriverDemand::gpu}};
    return *std::ranges::max_element(demands, {}, &DriverDemand::level);
  }

  /// A clause that says why a driver of level `have` does not meet the demand.
  std::string why_unmet(const Image& image, const DriverDemand& demand, Version have) const {
    const std::string label = image_label(image);
    const std::string driver = "a driver for CUDA " + to_string(have);
    switch (demand.cause) {
      case DriverDemand::gpu: return fmt::format("{} GPUs are newer than {}", to_string(gpu_.base()), driver);
      case DriverDemand::zstd:
        return fmt::format("The {} is packed with zstd, which {} cannot unpack", label, driver);
      case DriverDemand::runtime:
        return fmt::format("It links the runtime of CUDA {}, which does not start with {}", runtime_->major,
                           driver);
      case DriverDemand::orin:
      case DriverDemand::image: break;
    }
    if (!image.ptx_version) {
      const std::string release =
          image.kind == Kind::cubin ? std::to_string(demand.level.major) : to_string(demand.level);
      return fmt::format("The {} was built by CUDA {}, and the driver is for CUDA {}", label, release,
                         to_string(have));
    }
    const Toolkit* row = find_toolkit(have);
    return fmt::format("The {} is version {}, and {} reads {}", label, to_string(*image.ptx_version), driver,
                       row != nullptr ? "PTX up to " + to_string(row->ptx) : "only older PTX");
  }

  std::optional<Load> driver_obstacle(const Image& image, const DriverDemand& demand) const {
    const std::optional<Version> last = last_driver_level(gpu_);
    const std::string gpu = to_string(gpu_.base());
    const std::optional<Target> specific = specific_target({&image, 1}, gpu_);
    if (last && demand.level > *last) {
      return Load{
          .reason = fmt::format("{}. No later driver runs {} GPUs.", why_unmet(image, demand, *last), gpu),
          .remedy = remedy_by_building(situation_, specific)};
    }
    if (!level_) return std::nullopt;
    if (last && *level_ > *last) {
      return Load{
          .reason = fmt::format("A driver for CUDA {} no longer runs {} GPUs.", to_string(*level_), gpu),
          .remedy = remedy_by_driver(situation_, *last)};
    }
    const Version driver = *situation_.driver;
    const bool beyond_tables =
        driver.is_driver() ? is_newer_than_tables(driver) : *level_ > newest_toolkit().cuda;
    const bool unlisted_ptx = image.ptx_version && first_level_for_ptx(*image.ptx_version) == nullptr;
    if (*level_ >= demand.level && !unlisted_ptx) return std::nullopt;
    if (beyond_tables && image.is_machine_code()) return std::nullopt;
    if (beyond_tables) {
      return Load{
          .verdict = LoadVerdict::unknown,
          .reason = fmt::format("Both the {} and the driver are newer than the tables.", image_label(image)),
          .advice = "Update gpuatlas."};
    }
    if (is_jetson_driver(gpu_, driver)) {
      return Load{
          .verdict = LoadVerdict::unknown,
          .reason = fmt::format(
              "The {} needs CUDA {}, and the number of a Jetson's driver does not tell its CUDA version.",
              image_label(image), to_string(demand.level)),
          .advice = "Give the CUDA version that nvidia-smi shows as the driver."};
    }
    std::string reason = why_unmet(image, demand, *level_) + ".";
    if (image.kind == Kind::ptx && std::ranges::count(images_, Kind::ptx, &Image::kind) > 1)
      reason += " The driver takes the closest PTX and tries no other.";
    return Load{.verdict = LoadVerdict::driver_too_old,
                .reason = std::move(reason),
                .remedy = remedy_by_driver(situation_, demand.level, specific)};
  }

  Load working(const Image& image) const {
    if (!image.is_machine_code()) {
      return {.verdict = LoadVerdict::jit,
              .reason = fmt::format("The driver compiles the {} on first use (JIT).", image_label(image))};
    }
    const bool assumed = (image.target.xnack != Setting::any && gpu_.xnack == Setting::any) ||
                         (image.target.sramecc != Setting::any && gpu_.sramecc == Setting::any);
    return {.verdict = LoadVerdict::native,
            .reason = fmt::format("The {} runs as it is{}.", image_label(image),
                                  assumed ? ", on a GPU with those settings" : "")};
  }

  Load try_image(const Image& image) const {
    if (!gpu_.is_nvidia()) return working(image);
    const DriverDemand demand = highest_demand(image);
    std::optional<Load> result = driver_obstacle(image, demand);
    if (!result) result = working(image);
    result->needs_level = demand.level;
    return *result;
  }

  /// Why the image of this kind that comes nearest does not do; empty if there is none.
  std::string nearest_miss(bool machine_code) const {
    const auto distance = [&](const Image& image) { return std::abs(image.target.number - gpu_.number); };
    const Image* nearest = nullptr;
    for (const Image& image : images_) {
      const bool wanted = machine_code ? image.is_machine_code() : is_compiled_by_driver(image);
      if (wanted && image.target != Target{} && (nearest == nullptr || distance(image) < distance(*nearest)))
        nearest = &image;
    }
    if (nearest == nullptr) return {};
    return fmt::format("The {} does not fit: {}.", image_label(*nearest), match(*nearest).why_not().view());
  }

  /// Why it is not known whether an image that no rule picks serves the GPU; empty if it is known not to.
  std::string doubt_about(const Image& image) const {
    if (image.vendor() != gpu_.vendor && image.vendor() != Vendor::none) return {};
    switch (image.kind) {
      case Kind::unknown: return "It also holds an image of an unknown kind.";
      case Kind::spirv: return "Its SPIR-V is compiled by a runtime that the file does not name.";
      case Kind::tile_ir:
        return gpu_.number >= kFirstTileTarget
                   ? "The driver may compile its Tile IR, which does not name this GPU."
                   : "";
      default: break;
    }
    if (image.target != Target{}) return {};
    return fmt::format("It holds code for {}, which the tables lack.", text::printable(image.foreign_target));
  }

  Load nothing_fits() const {
    const auto spirv = std::ranges::find(images_, binary::kAmdSpirv, &Image::foreign_target);
    if (spirv != images_.end() && gpu_.is_amd() && !spirv->relocatable) {
      return {LoadVerdict::jit, spirv - images_.begin(),
              "The HIP runtime compiles the SPIR-V on first use (JIT), if it is new enough to read SPIR-V."};
    }
    Load result{.reason = fmt::format("No image runs on {}.", to_string(gpu_.with_suffix(Suffix::base))),
                .remedy = another_build()};
    for (const Image& image : images_) {
      const std::string doubt = doubt_about(image);
      if (doubt.empty()) continue;
      result.verdict = LoadVerdict::unknown;
      result.reason = fmt::format("No image is known to run on {}. {}", to_string(gpu_.base()), doubt);
      return result;
    }
    const std::string ptx = nearest_miss(false);
    for (const std::string& miss : {nearest_miss(true), ptx}) result.reason += miss.empty() ? "" : " " + miss;
    if (std::ranges::count(images_, Kind::lto, &Image::kind) > 0)
      result.reason += " LTO IR is input for a link, which the driver does not do.";
    const bool for_nvidia = images_.empty() || images_.front().vendor() == Vendor::nvidia;
    if (ptx.empty() && gpu_.is_nvidia() && for_nvidia) result.reason += " There is no PTX to compile.";
    return result;
  }

  std::span<const Image> images_;
  const Situation& situation_;
  Target gpu_;
  std::optional<Version> runtime_;
  std::optional<Version> level_;  ///< Empty unless the driver is known and the GPU is NVIDIA's.
};

}  // namespace

std::string_view verdict_name(LoadVerdict verdict) {
  constexpr std::string_view kNames[] = {"native", "jit", "partial", "no-image", "driver-too-old", "unknown"};
  return kNames[static_cast<int>(verdict)];
}

Load load(std::span<const Image> images, const Situation& situation, std::optional<Version> runtime) {
  return Loader(images, situation, runtime).decide();
}

std::optional<std::size_t> picked_image(std::span<const Image> images, const Situation& situation) {
  return Loader(images, situation, std::nullopt).pick();
}

std::optional<Target> specific_target(std::span<const Image> images, Target gpu) {
  constexpr int kFirstWithSuffix = 90;
  const auto distance = [&](Target target) { return std::abs(target.number - gpu.number); };
  std::optional<Target> nearest;
  std::set<int> with_suffix;
  for (const Image& image : images) {
    if (image.target.suffix == Suffix::base) continue;
    with_suffix.insert(image.target.number);
    if (!nearest || distance(image.target) < distance(*nearest)) nearest = image.target;
  }
  // `nvcc -arch=sm_90a` adds plain PTX for the same number, which is no sign that the code can do without.
  const bool has_plain = std::ranges::any_of(images, [&](const Image& image) {
    const bool added = image.kind != Kind::cubin && with_suffix.contains(image.target.number);
    return image.target.number >= kFirstWithSuffix && image.target.suffix == Suffix::base && !added;
  });
  // A build that also has code for older GPUs has a way to do without those instructions.
  const bool has_older =
      gpu.number < kFirstWithSuffix &&
      std::ranges::any_of(images, [&](const Image& image) { return image.target.number < kFirstWithSuffix; });
  return has_plain || has_older ? std::nullopt : nearest;
}

std::string describe_images(std::span<const Image> images) {
  std::set<std::tuple<Kind, Target, std::string>> distinct;
  for (const Image& image : images) distinct.emplace(image.kind, image.target, image.target_name());
  std::string text;
  std::optional<Kind> last;
  for (const auto& [kind, target, name] : distinct) {
    if (kind != last) text.append(last ? ", " : "").append(kind_noun(kind));
    if (target != Target{} || kind == Kind::amdgpu) text.append(" ").append(text::printable(name));
    last = kind;
  }
  return text;
}

}  // namespace gpuatlas::loading
