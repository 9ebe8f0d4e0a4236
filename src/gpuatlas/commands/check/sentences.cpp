#include "gpuatlas/commands/check/sentences.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "gpuatlas/base/text.hpp"

namespace gpuatlas::commands {
namespace {

using advise::Audience;
using loading::Remedy;

void say_once(std::vector<std::string>& list, const std::string& sentence) {
  if (!sentence.empty() && std::ranges::find(list, sentence) == list.end()) list.push_back(sentence);
}

/// Packages that take the same remedy from the same reader.
struct SharedRemedy {
  Remedy remedy;
  Audience::Role reader = Audience::Role::either;
  std::vector<std::string> packages;
};

std::string shared_remedy_text(const SharedRemedy& shared) {
  return advise::remedy_text(shared.remedy,
                             {.role = shared.reader, .package = some_names(shared.packages, 4)});
}

/// One driver for all packages, then the builds.
std::vector<std::string> remedy_sentences(const CheckResult& result, const GpuCheck& check) {
  Remedy driver{.gpu = check.gpu.target};
  std::vector<SharedRemedy> builds;
  for (const PackageVerdict& verdict : check.packages) {
    // What is only in doubt is not put beside what fails.
    if (!verdict.remedy || (verdict.verdict == LoadVerdict::unknown && fails(check.verdict))) continue;
    driver.driver = std::max(driver.driver, verdict.remedy->driver);
    if (verdict.remedy->driver && !verdict.remedy->build) continue;
    const CheckedPackage& package = result.packages[verdict.package];
    const SharedRemedy own{{.gpu = driver.gpu, .build = verdict.remedy->build}, package.reader};
    auto same = std::ranges::find_if(builds, [&](const SharedRemedy& other) {
      return other.remedy == own.remedy && other.reader == own.reader;
    });
    if (same == builds.end()) same = builds.insert(same, own);
    if (package.metadata || result.by_package) same->packages.push_back(package.name);
  }
  std::vector<std::string> sentences;
  if (driver.driver) sentences.push_back(advise::remedy_text(driver));
  std::ranges::transform(builds, std::back_inserter(sentences), shared_remedy_text);
  // Many cannot change their driver, so they are told of the builds that it runs, if there are any.
  if (driver.driver && builds.empty() && result.driver) {
    const Remedy instead = loading::remedy_by_building({driver.gpu, result.driver->version()});
    if (!instead.driver && instead.build->min_toolkit <= result.driver->cuda) {
      sentences.back() += fmt::format(" Or keep it, and use a build for {} made with CUDA {} or older.",
                                      to_string(instead.build->target), to_string(result.driver->cuda));
    }
  }
  return sentences;
}

}  // namespace

std::string some_names(std::span<const std::string> names, std::size_t most) {
  std::string list;
  const std::size_t shown = std::min(names.size(), most);
  for (std::size_t i = 0; i < shown; ++i) {
    if (i != 0) list += i + 1 == names.size() ? " and " : ", ";
    list += names[i];
  }
  return shown == names.size() ? list
                               : fmt::format("{} and {} more", list, text::grouped(names.size() - shown));
}

std::string miss_heading(const CheckResult& result, const Miss& miss) {
  const loading::PartGroup& group = result.groups[miss.group];
  return fmt::format("{}{} with {}", group.file.empty() ? "" : text::printable(group.file) + ": ",
                     text::count(miss.parts, "part"), loading::describe_images(group.images));
}

std::string unread_sentence(const CheckResult& result, const binary::Unread& unread) {
  return fmt::format("{} was not read: {}.", text::printable(unread.path.empty() ? result.path : unread.path),
                     unread.reason);
}

std::pair<std::string, std::string> without_main_code(const CheckResult& result) {
  if (std::ranges::any_of(result.packages, &CheckedPackage::links_compiler))
    return {"It has no GPU code of its own, and links a compiler to make it at run time.", ""};
  if (!result.groups.empty()) {
    return {
        fmt::format(
            "Its only GPU code is in tools or unused files, such as {}. It may compile its own at run time.",
            text::printable(binary::last_name(result.groups.front().file))),
        ""};
  }
  return {"There is no GPU code in it for a driver to load.",
          "If this is a CPU-only build, install the GPU one. Its GPU code may also be in another file, "
          "or be compiled at run time."};
}

void explain_verdict(const CheckResult& result, GpuCheck& check) {
  check.fixes = remedy_sentences(result, check);
  for (const PackageVerdict& verdict : check.packages) {
    const CheckedPackage& package = result.packages[verdict.package];
    for (const Miss& miss : verdict.failures) {
      const loading::Load& load = check.outcomes[miss.group].load;
      check.reasons.push_back(fmt::format("{}. {}", miss_heading(result, miss), load.reason));
      say_once(check.fixes, load.advice);
    }
    for (const binary::Unread& unread : package.unread)
      check.reasons.push_back(unread_sentence(result, unread));
    for (const std::size_t needed : verdict.needs_failing) {
      check.reasons.push_back(fmt::format("{} needs {}, which does not load.", text::printable(package.name),
                                          text::printable(result.packages[needed].name)));
    }
  }
  if (!check.reasons.empty()) return;
  if (!loads(check.verdict)) {
    const auto [reason, fix] = without_main_code(result);
    check.reasons.push_back(reason);
    return say_once(check.fixes, fix);
  }
  std::set<std::string_view> said;
  for (const loading::Outcome& outcome : check.outcomes) {
    if (outcome.standing == loading::Standing::main && said.insert(outcome.load.reason).second)
      check.reasons.push_back(outcome.load.reason);
  }
}

}  // namespace gpuatlas::commands
