#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "gpuatlas/base/text.hpp"
#include "gpuatlas/commands/check/print.hpp"
#include "gpuatlas/commands/check/sentences.hpp"
#include "gpuatlas/loading/drivers.hpp"
#include "gpuatlas/render/inspect.hpp"
#include "gpuatlas/render/ptx_check.hpp"
#include "gpuatlas/render/table.hpp"

namespace gpuatlas::commands {
namespace {

using loading::Standing;
using render::Style;
using render::Table;

constexpr std::size_t kFailuresShown = 3;
constexpr std::size_t kGapFilesShown = 3;
constexpr std::size_t kPackagesShown = 20;
constexpr std::string_view kSeeAll = "; --all lists them";

/// "sm_80 sm_90", or "sm_50 to sm_90" for more than four.
std::string brief_targets(std::span<const binary::Image> images) {
  std::map<Target, std::string> targets;
  for (const binary::Image& image : images) targets[image.target] = text::printable(image.target_name());
  if (targets.size() > 4) return fmt::format("{} to {}", targets.begin()->second, targets.rbegin()->second);
  std::string list;
  for (const auto& [target, name] : targets) list += (list.empty() ? "" : " ") + name;
  return list;
}

/// Without its full stop.
std::string_view first_sentence(std::string_view sentences) {
  return sentences.substr(0, std::min(sentences.find(". "), sentences.size() - 1));
}

std::string_view gap_heading(Standing standing) {
  switch (standing) {
    case Standing::other_gpus: return "for other GPUs";
    case Standing::alternative: return "other variants";
    case Standing::other_vendor: return "for the other vendor";
    case Standing::library: return "libraries";
    case Standing::tool: return "tools";
    default: return "unused";
  }
}

class CheckPrinter {
 public:
  CheckPrinter(const CheckResult& result, const Style& style, bool everything)
      : result_(result), style_(style), everything_(everything) {}

  std::string text() const {
    std::string out;
    if (result_.gpus.empty()) {
      out = fmt::format("{}: {}\n", text::printable(result_.path), fmt::join(result_.reasons, "\n"));
    } else {
      out = result_.gpus.size() == 1 ? one_gpu(result_.gpus[0]) : many_gpus();
    }
    if (result_.ptx) out += "\n" + render::to_text(*result_.ptx, style_);
    Table notes;
    for (const std::string& note : result_.notes) notes.add({style_.dim("note:"), note});
    return result_.notes.empty() ? out : out + "\n" + notes.text(style_);
  }

 private:
  std::size_t most(std::size_t on_a_screen) const { return everything_ ? std::string::npos : on_a_screen; }

  std::string painted(LoadVerdict verdict, bool refused = false) const {
    const std::string_view name = verdict_name(verdict);
    if (verdict == LoadVerdict::unknown) return style_.unsure(name);
    return loads(verdict) && !refused ? style_.good(name) : style_.bad(name);
  }

  std::string painted(const GpuCheck& check) const {
    const bool refused = check.answer == Answer::no && !fails(check.verdict);
    return painted(check.verdict, refused) + (refused ? ", but native code is required" : "");
  }

  std::string file_name(const Miss& miss) const {
    const std::string& file = result_.groups[miss.group].file;
    return text::printable(binary::last_name(file.empty() ? result_.path : file), 80);
  }

  /// "libfoo.so (sm_90a: foo::gemm)".
  std::string brief(const Miss& miss) const {
    return fmt::format("{} ({}{})", file_name(miss), brief_targets(result_.groups[miss.group].images),
                       miss.kernel.empty() ? "" : ": " + render::short_symbol(miss.kernel));
  }

  std::string heading(const Miss& miss) const {
    return miss_heading(result_, miss) +
           (miss.kernel.empty() ? "" : ", such as " + render::short_symbol(miss.kernel));
  }

  /// The kernels for other GPUs by file and kernel, and the rest by their first file.
  std::string gap_line(const GpuCheck& check) const {
    std::map<Standing, std::vector<std::string>> names;
    std::set<std::pair<Standing, std::string_view>> files;
    for (const Miss& miss : check.gaps) {
      const Standing standing = check.outcomes[miss.group].standing;
      if (files.emplace(standing, result_.groups[miss.group].file).second)
        names[standing].push_back(standing == Standing::other_gpus ? brief(miss) : file_name(miss));
    }
    std::string line;
    for (const auto& [standing, list] : names) {
      line += fmt::format("{}{}: {}", line.empty() ? "" : "; ", gap_heading(standing),
                          some_names(list, standing == Standing::other_gpus ? kGapFilesShown : 1));
    }
    return line;
  }

  void add_gaps(const GpuCheck& check, Table& table) const {
    if (everything_) {
      for (const Miss& miss : check.gaps)
        table.add(
            {"gap", fmt::format("{} ({})", heading(miss), gap_heading(check.outcomes[miss.group].standing))});
    } else if (!check.gaps.empty() && loads(check.verdict) && !result_.by_package) {
      table.add({"gaps", gap_line(check)});
    }
  }

  void add_failures(const GpuCheck& check, const PackageVerdict& verdict, Table& table) const {
    const std::size_t shown = std::min(verdict.failures.size(), most(kFailuresShown));
    std::string_view said;
    for (const Miss& miss : std::span(verdict.failures).first(shown)) {
      const loading::Load& load = check.outcomes[miss.group].load;
      table.add({painted(load.verdict, true), heading(miss)});
      if (load.reason != said) table.add({"", load.reason});
      said = load.reason;
    }
    if (shown < verdict.failures.size())
      table.add(
          {"", fmt::format("and {}{}", text::count(verdict.failures.size() - shown, "more group"), kSeeAll)});
  }

  void add_unread(const GpuCheck& check, Table& table) const {
    std::size_t count = 0;
    for (const PackageVerdict& verdict : check.packages) {
      for (const binary::Unread& unread : result_.packages[verdict.package].unread) {
        if (++count <= most(kFailuresShown))
          table.add({style_.unsure("unread"), unread_sentence(result_, unread)});
      }
    }
    if (count > most(kFailuresShown))
      table.add({"", fmt::format("and {}{}", text::count(count - kFailuresShown, "more file"), kSeeAll)});
  }

  static std::string lowest_driver(const GpuCheck& check) {
    if (!check.min_cuda) return {};
    return check.min_driver ? loading::driver_serving(*check.min_cuda) : "CUDA " + to_string(*check.min_cuda);
  }

  std::vector<std::string> names_of(const std::vector<std::size_t>& packages) const {
    std::vector<std::string> names;
    names.reserve(packages.size());
    for (const std::size_t package : packages)
      names.push_back(text::printable(result_.packages[package].name));
    return names;
  }

  std::string package_remark(const GpuCheck& check, const PackageVerdict& verdict) const {
    const CheckedPackage& package = result_.packages[verdict.package];
    std::vector<std::string> remarks;
    if (!verdict.failures.empty()) {
      const Miss& miss = verdict.failures.front();
      const loading::Load& load = check.outcomes[miss.group].load;
      remarks.push_back(
          load.lacks_target() || load.verdict == LoadVerdict::jit
              ? fmt::format("{} has {}", file_name(miss), brief_targets(result_.groups[miss.group].images))
              : fmt::format("{}: {}", file_name(miss), first_sentence(load.reason)));
    } else if (verdict.verdict == LoadVerdict::unknown) {
      remarks.emplace_back(package.unread.empty() ? "no GPU code of its own" : "not all was read");
    }
    if (!verdict.needs_failing.empty() && !fails(verdict.verdict))
      remarks.push_back(style_.bad("needs " + some_names(names_of(verdict.needs_failing), 2)));
    if (fails(verdict.verdict) && !package.needed_by.empty())
      remarks.push_back("needed by " + some_names(names_of(package.needed_by), most(2)));
    if (remarks.empty() && !verdict.gaps.empty()) {
      const std::size_t more = verdict.gaps.size() - 1;
      const Miss& first = verdict.gaps.front();
      remarks.push_back(style_.dim(
          fmt::format("gaps: {} ({}){}", file_name(first), brief_targets(result_.groups[first.group].images),
                      more == 0 ? "" : fmt::format(" and {} more", text::grouped(more)))));
    }
    return fmt::to_string(fmt::join(remarks, "; "));
  }

  /// Every package at fault, and of the others as many as `rows` allows.
  std::string package_table(const GpuCheck& check, std::size_t rows) const {
    Table table({"package", "version", "verdict", ""});
    std::size_t shown = 0;
    for (const PackageVerdict& verdict : check.packages) {
      const bool at_fault =
          !loads(verdict.verdict) || !verdict.failures.empty() || !verdict.needs_failing.empty();
      if (shown >= most(rows) && !at_fault) break;
      const CheckedPackage& package = result_.packages[verdict.package];
      table.add({text::printable(package.name, 60),
                 package.metadata ? text::printable(package.metadata->version, 30) : "",
                 painted(verdict.verdict, !verdict.failures.empty()), package_remark(check, verdict)});
      ++shown;
    }
    const std::size_t rest = check.packages.size() - shown;
    return table.text(style_, 2) +
           (rest == 0 ? ""
                      : fmt::format("  and {} that load{}\n", text::count(rest, "more package"), kSeeAll));
  }

  std::string details(const GpuCheck& check, std::size_t package_rows) const {
    const bool has_rows = result_.by_package && !check.packages.empty();
    Table table;
    for (const PackageVerdict& verdict : check.packages) {
      if (!has_rows || everything_) add_failures(check, verdict, table);
    }
    add_unread(check, table);
    const bool has_cause = std::ranges::any_of(check.packages, [&](const PackageVerdict& verdict) {
      return !verdict.failures.empty() || !result_.packages[verdict.package].unread.empty();
    });
    if (!has_cause && !has_rows) {
      // Where several images load, the one that is compiled says most.
      const auto jit = std::ranges::find_if(
          check.reasons, [](const std::string& reason) { return text::contains(reason, "JIT"); });
      table.add({"why", jit != check.reasons.end() ? *jit : check.reasons.front()});
    }
    if (check.min_cuda && loads(check.verdict))
      table.add({"driver", "needs " + lowest_driver(check) + " or later"});
    add_gaps(check, table);
    for (const std::string& fix : check.fixes) table.add({style_.bold("fix"), fix});
    const std::string rest = table.text(style_, 2);
    return has_rows ? "\n" + package_table(check, package_rows) + (rest.empty() ? "" : "\n" + rest) : rest;
  }

  std::string one_gpu(const GpuCheck& check) const {
    return fmt::format("{} on {}{}: {}\n{}", style_.bold(text::printable(result_.path)), check.gpu.label(),
                       result_.driver ? ", driver " + result_.driver->label() : "", painted(check),
                       details(check, kPackagesShown));
  }

  std::string many_gpus() const {
    Table table({"GPU", "verdict", "lowest driver", ""});
    for (const GpuCheck& check : result_.gpus) {
      const auto gap = std::ranges::find_if(check.gaps, [&](const Miss& miss) {
        return loads(check.verdict) && check.outcomes[miss.group].standing == Standing::other_gpus;
      });
      table.add({check.gpu.label(), painted(check), lowest_driver(check),
                 gap == check.gaps.end() ? "" : style_.dim("gaps, such as " + brief(*gap))});
    }
    std::string out =
        fmt::format("{}{}\n\n{}", style_.bold(text::printable(result_.path)),
                    result_.driver ? " with driver " + result_.driver->label() : "", table.text(style_));
    if (result_.survey) {
      Table unread;
      add_unread(result_.gpus.front(), unread);
      return out + unread.text(style_) +
             "\nNo GPU was named or found. Name some with --on, for reasons and a yes or no.\n";
    }
    for (const GpuCheck& check : result_.gpus) {
      if (check.answer != Answer::yes || everything_)
        out += "\n" + style_.bold(check.gpu.label()) + "\n" + details(check, 0);
    }
    return out;
  }

  const CheckResult& result_;
  const Style& style_;
  bool everything_;
};

}  // namespace

std::string to_text(const CheckResult& result, const Style& style, bool everything) {
  return CheckPrinter(result, style, everything).text();
}

}  // namespace gpuatlas::commands
