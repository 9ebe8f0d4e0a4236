#include "gpuatlas/commands/check/check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "gpuatlas/base/text.hpp"
#include "gpuatlas/commands/check/environment.hpp"
#include "gpuatlas/commands/check/packages.hpp"
#include "gpuatlas/commands/check/sentences.hpp"
#include "gpuatlas/commands/check/verdict.hpp"
#include "gpuatlas/os/file.hpp"

namespace gpuatlas::commands {
namespace {

/// One well-known GPU for each target in wide use.
constexpr std::string_view kSurveyedGpus[] = {
    "GTX 980",    "P100",         "GTX 1080",        "V100",        "T4",
    "A100",       "RTX 3090",     "Jetson AGX Orin", "RTX 4090",    "H100",
    "B200",       "B300",         "Jetson AGX Thor", "RTX 5090",    "DGX Spark",
    "MI50",       "MI100",        "MI250X",          "MI300X",      "MI355X",
    "RX 5700 XT", "RX 6900 XT",   "RX 6700 XT",      "RX 7900 XTX", "RX 7800 XT",
    "RX 7600",    "Radeon 8060S", "RX 9060 XT",      "RX 9070 XT"};

/// The largest image that defines nothing is well under this.
constexpr std::uint64_t kLargestEmptyImage = 3072;

std::vector<names::Gpu> gpus_to_check(const CheckOptions& options) {
  std::vector<names::Gpu> gpus = options.gpus;
  if (!gpus.empty()) return gpus;
  for (const std::string_view name : kSurveyedGpus) {
    const names::Gpu gpu = names::resolve_gpu(name);
    gpus.push_back({gpu.target, gpu.device});
  }
  return gpus;
}

/// Reads the inputs one by one, then judges them together.
class Checker {
 public:
  explicit Checker(const CheckOptions& options)
      : options_(options), gpus_(gpus_to_check(options)), ptx_(gpus_, options) {
    result_.driver = options.driver;
    result_.survey = options.gpus.empty();
  }

  binary::InspectOptions reading() {
    binary::InspectOptions reading{.depth = {.open = options_.verify,
                                             .open_up_to = kLargestEmptyImage,
                                             .sample = true,
                                             .ptx = ptx_.reader()},
                                   .progress = options_.progress,
                                   .follow_links = true};
    if (options_.driver && options_.driver->cuda.major < 13)
      reading.depth.identify = [this](const binary::Image& cubin) { return toolkit_matters(cubin); };
    return reading;
  }

  void add(const binary::Inventory& inventory, InputRole role = {}) {
    const bool first = result_.path.empty();
    if (first || !role.environment) result_.path += (first ? "" : ", ") + inventory.path;
    if (first) result_.format = inventory.format;
    add_packages(inventory, role, options_, result_);
    if (role.one_of_many || inventory.files.size() != 1 || !inventory.files[0].path.empty()) return;
    const advise::PtxReport* const report = ptx_.report_of(inventory.files[0].containers[0].images[0]);
    if (inventory.files[0].format != binary::Format::ptx || report == nullptr) return;
    result_.ptx = *report;
    result_.ptx->file = inventory.path;
  }

  CheckResult finish() {
    link_dependents(result_.packages);
    leave_out_other_vendors_gpus();
    std::set<LoadVerdict> verdicts;
    for (const names::Gpu& gpu : gpus_) {
      GpuCheck& check = result_.gpus.emplace_back(check_on(gpu, result_, ptx_, options_));
      explain_verdict(result_, check);
      verdicts.insert(check.verdict);
    }
    result_.verdict = gpus_.empty() ? verdict_without_main_code(result_) : combined(verdicts);
    result_.answer = answer();
    gather_sentences();
    return std::move(result_);
  }

 private:
  /// A cubin's header tells CUDA 13 from 12 only below sm_100, and never 12 from 11.
  bool toolkit_matters(const binary::Image& cubin) const {
    const bool in_doubt = cubin.toolkit ? *cubin.toolkit == Version{12, 8} : options_.driver->cuda.major < 12;
    return in_doubt && std::ranges::any_of(gpus_, [&](const names::Gpu& gpu) {
             return static_cast<bool>(loads_on(cubin.target, gpu.target));
           });
  }

  bool holds_code_for(Vendor vendor) const {
    return std::ranges::any_of(result_.groups, [&](const loading::PartGroup& group) {
      return group.images.front().vendor() == vendor;
    });
  }

  /// A CUDA package is not meant for the Radeon that is built into the machine's processor.
  void leave_out_other_vendors_gpus() {
    const auto has_no_code = [&](const names::Gpu& gpu) { return !holds_code_for(gpu.target.vendor); };
    if (result_.survey || (options_.gpus_detected && !std::ranges::all_of(gpus_, has_no_code))) {
      for (const names::Gpu& gpu : gpus_) {
        if (!result_.survey && has_no_code(gpu))
          result_.notes.push_back(fmt::format("{} is left out, as no code is for its vendor.", gpu.label()));
      }
      std::erase_if(gpus_, has_no_code);
    }
  }

  bool any_part_loads() const {
    return std::ranges::any_of(result_.gpus,
                               [](const GpuCheck& gpu) { return gpu.parts.native + gpu.parts.jit != 0; });
  }

  Answer answer() const {
    const auto any = [&](Answer answer) {
      return std::ranges::count(result_.gpus, answer, &GpuCheck::answer) != 0;
    };
    if (result_.gpus.empty()) return result_.verdict == LoadVerdict::unknown ? Answer::unknown : Answer::no;
    if (!result_.survey) {
      if (any(Answer::no)) return Answer::no;
      return any(Answer::unknown) ? Answer::unknown : Answer::yes;
    }
    const bool any_unread =
        std::ranges::any_of(result_.packages, [](const auto& package) { return !package.unread.empty(); });
    if (any_part_loads() && !any_unread) return Answer::yes;
    return any_unread || any(Answer::unknown) ? Answer::unknown : Answer::no;
  }

  void gather_sentences() {
    for (const GpuCheck& check : result_.gpus) {
      const std::string prefix = result_.gpus.size() == 1 ? "" : check.gpu.label() + ": ";
      for (const std::string& reason : check.reasons) result_.reasons.push_back(prefix + reason);
      for (const std::string& fix : check.fixes) result_.fixes.push_back(prefix + fix);
      // Which variant of a named card was meant makes no difference to what loads.
      const bool named_card = check.gpu.device != nullptr && !options_.gpus_detected;
      if (!check.gpu.note.empty() && !named_card) result_.notes.push_back(check.gpu.note);
    }
    if (result_.gpus.empty()) {
      for (const CheckedPackage& package : result_.packages) {
        for (const binary::Unread& unread : package.unread)
          result_.reasons.push_back(unread_sentence(result_, unread));
      }
      if (result_.reasons.empty()) result_.reasons.push_back(without_main_code(result_).first);
    }
    const bool on_nvidia =
        std::ranges::any_of(gpus_, [](const names::Gpu& gpu) { return gpu.target.is_nvidia(); });
    if (!result_.driver && on_nvidia && any_part_loads())
      result_.notes.emplace_back(
          "No driver is known, so a new enough one is assumed; name one with --driver.");
  }

  const CheckOptions& options_;
  std::vector<names::Gpu> gpus_;
  PtxModules ptx_;
  CheckResult result_;
};

/// Among several inputs, one that exists and cannot be read does not stop the others.
binary::Inventory inspect_one_of_many(const std::filesystem::path& path,
                                      const binary::InspectOptions& reading) {
  const std::string name = os::input_name(path);
  const auto unread = [&](const Error& error) {
    std::string_view reason = error.what();
    if (reason.starts_with(name + ": ")) reason.remove_prefix(name.size() + 2);
    return binary::Inventory{.path = name, .unread = {{.reason = std::string(reason)}}};
  };
  try {
    return binary::inspect(path, reading);
  } catch (const BadInput& error) {
    std::error_code ignored;
    if (path != "-" && !std::filesystem::exists(path, ignored)) throw;
    return unread(error);
  } catch (const CannotTell& error) {
    return unread(error);
  }
}

}  // namespace

CheckResult check(std::span<const std::filesystem::path> paths, const CheckOptions& options) {
  if (paths.size() == 1) return check(paths.front(), options);
  Checker checker(options);
  for (const std::filesystem::path& path : paths)
    checker.add(inspect_one_of_many(path, checker.reading()), {.one_of_many = true});
  return checker.finish();
}

CheckResult check(const std::filesystem::path& path, const CheckOptions& options) {
  Checker checker(options);
  checker.add(binary::inspect(path, checker.reading()));
  return checker.finish();
}

CheckResult check_bytes(std::string_view bytes, std::string name, const CheckOptions& options) {
  Checker checker(options);
  checker.add(binary::inspect_bytes(bytes, std::move(name), checker.reading()));
  return checker.finish();
}

CheckResult check_environment(const CheckOptions& options) {
  Checker checker(options);
  const std::vector<std::filesystem::path> folders = active_environment();
  for (const std::filesystem::path& folder : folders) {
    checker.add(binary::inspect(folder, checker.reading()),
                {.environment = true, .one_of_many = folder != folders.front()});
  }
  return checker.finish();
}

CheckResult check_inventory(const binary::Inventory& inventory, const CheckOptions& options) {
  Checker checker(options);
  checker.add(inventory);
  return checker.finish();
}

}  // namespace gpuatlas::commands
