#include <nlohmann/json.hpp>

#include "gpuatlas/commands/check/print.hpp"
#include "gpuatlas/render/model.hpp"
#include "gpuatlas/render/ptx_check.hpp"

namespace gpuatlas::commands {
namespace {

using render::Json;
using render::version_or_null;

Json text_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

Json images_json(const loading::PartGroup& group) {
  Json images = Json::array();
  for (const binary::Image& image : group.images)
    images.push_back({{"kind", kind_name(image.kind)}, {"target", image.target_name()}});
  return images;
}

Json remedy_json(const std::optional<loading::Remedy>& remedy) {
  if (!remedy) return {};
  const std::optional<loading::Build>& build = remedy->build;
  return {{"driver_cuda", version_or_null(remedy->driver)},
          {"target", build ? Json(to_string(build->target)) : Json()},
          {"min_toolkit", build ? version_or_null(build->min_toolkit) : Json()},
          {"max_toolkit", build ? version_or_null(build->max_toolkit) : Json()},
          {"may_not_suffice", build && build->specific_to}};
}

Json miss_json(const CheckResult& result, const GpuCheck& check, const Miss& miss) {
  const loading::Load& load = check.outcomes[miss.group].load;
  return {{"group", miss.group},
          {"file", result.groups[miss.group].file},
          {"kernel", text_or_null(miss.kernel)},
          {"parts", miss.parts},
          {"images", images_json(result.groups[miss.group])},
          {"verdict", verdict_name(load.verdict)},
          {"reason", load.reason}};
}

Json package_names(const CheckResult& result, const std::vector<std::size_t>& packages) {
  Json names = Json::array();
  for (const std::size_t package : packages) names.push_back(result.packages[package].name);
  return names;
}

Json package_json(const CheckResult& result, const PackageVerdict& verdict) {
  const CheckedPackage& package = result.packages[verdict.package];
  return {{"name", package.name},
          {"version", package.metadata ? text_or_null(package.metadata->version) : Json()},
          {"manager", package.metadata ? Json(manager_name(package.metadata->manager)) : Json()},
          {"verdict", verdict_name(verdict.verdict)},
          {"min_cuda", version_or_null(verdict.min_cuda)},
          {"needs_failing", package_names(result, verdict.needs_failing)},
          {"needed_by", fails(verdict.verdict) ? package_names(result, package.needed_by) : Json::array()},
          {"remedy", remedy_json(verdict.remedy)}};
}

Json gpu_check_json(const CheckResult& result, const GpuCheck& check) {
  Json packages = Json::array();
  Json failures = Json::array();
  for (const PackageVerdict& verdict : check.packages) {
    packages.push_back(package_json(result, verdict));
    for (const Miss& miss : verdict.failures) {
      const loading::Load& load = check.outcomes[miss.group].load;
      failures.push_back(miss_json(result, check, miss));
      failures.back()["package"] = result.packages[verdict.package].name;
      failures.back()["fix"] =
          load.remedy ? advise::remedy_text(*load.remedy, {result.packages[verdict.package].reader})
                      : load.advice;
    }
  }
  Json gaps = Json::array();
  for (const Miss& miss : check.gaps) {
    gaps.push_back(miss_json(result, check, miss));
    gaps.back()["kind"] = standing_name(check.outcomes[miss.group].standing);
  }
  return {{"name", check.gpu.device != nullptr ? Json(check.gpu.device->name) : Json()},
          {"target", to_string(check.gpu.target)},
          {"verdict", verdict_name(check.verdict)},
          {"min_driver", version_or_null(check.min_driver)},
          {"min_cuda", version_or_null(check.min_cuda)},
          {"parts",
           {{"native", check.parts.native},
            {"jit", check.parts.jit},
            {"failing", check.parts.failing},
            {"unknown", check.parts.unknown},
            {"excused", check.parts.gaps}}},
          {"packages", std::move(packages)},
          {"failures", std::move(failures)},
          {"gaps", std::move(gaps)}};
}

}  // namespace

Json to_json(const CheckResult& result) {
  Json gpus = Json::array();
  for (const GpuCheck& check : result.gpus) gpus.push_back(gpu_check_json(result, check));
  Json groups = Json::array();
  for (const loading::PartGroup& group : result.groups) {
    groups.push_back({{"file", group.file},
                      {"images", images_json(group)},
                      {"example", text_or_null(group.example)},
                      {"specialised", group.is_specialised()},
                      {"offsets", group.offsets}});
  }
  Json unread = Json::array();
  for (const CheckedPackage& package : result.packages) {
    for (const binary::Unread& file : package.unread)
      unread.push_back({{"file", file.path}, {"reason", file.reason}});
  }
  return {{"path", result.path},
          {"format", format_name(result.format)},
          {"driver", result.driver ? Json(to_string(result.driver->version())) : Json()},
          {"verdict", result.survey && !result.gpus.empty() ? Json() : Json(verdict_name(result.verdict))},
          {"reasons", result.reasons},
          {"fixes", result.fixes},
          {"notes", result.notes},
          {"unread", std::move(unread)},
          {"gpus", std::move(gpus)},
          {"groups", std::move(groups)},
          {"ptx", result.ptx ? render::to_json(*result.ptx) : Json()}};
}

}  // namespace gpuatlas::commands
