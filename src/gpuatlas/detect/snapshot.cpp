#include "gpuatlas/detect/snapshot.hpp"

#include <fmt/format.h>

#include <climits>
#include <cmath>
#include <nlohmann/json.hpp>

#include "gpuatlas/base/error.hpp"
#include "gpuatlas/base/text.hpp"

namespace gpuatlas::driver {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(QueriedGpu, name, uuid, major, minor, sm_count, cores)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Query, error, version, gpus)
}  // namespace gpuatlas::driver

namespace gpuatlas::detect {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Snapshot::Answers, files, paths, variables, sysctl, nvml,
                                                cuda, cuda_version, toolkits)

namespace {

constexpr const char* kFormatKey = "gpuatlas_snapshot";

/// Keeps a fresh answer, if there is one, and returns what is kept.
std::optional<std::string> kept(Snapshot::Texts& texts, const std::string& key,
                                const std::optional<std::string>& fresh) {
  if (fresh) texts[key] = *fresh;
  const auto found = texts.find(key);
  return found == texts.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace

Snapshot Snapshot::recording(Host& source) {
  Snapshot snapshot;
  snapshot.source_ = &source;
  return snapshot;
}

Snapshot Snapshot::parse(std::string_view json) {
  const std::string fix = "`gpuatlas detect --save FILE` writes one.";
  if (json.size() > kMaxBytes) throw BadInput("the file is over 16 MiB, so it is no snapshot", fix);
  const auto shallow = [&](int depth, nlohmann::json::parse_event_t, const nlohmann::json& value) {
    if (depth > 8) throw BadInput("the file is nested too deeply to be a snapshot", fix);
    if (value.is_number_float() || (value.is_number() && std::abs(value.get<double>()) > INT_MAX))
      throw BadInput(fmt::format("a snapshot holds only whole numbers of 32 bits, not {}", value.dump()),
                     fix);
    return true;
  };
  try {
    const nlohmann::json root = nlohmann::json::parse(json, shallow);
    if (!root.contains(kFormatKey)) throw BadInput("the file is JSON, but no snapshot", fix);
    if (root[kFormatKey] != kFormat) {
      throw BadInput(fmt::format("the snapshot has format {}, and this gpuatlas reads format {}",
                                 text::printable(root[kFormatKey].dump()), kFormat),
                     fix);
    }
    Snapshot snapshot;
    root.get_to(snapshot.answers);
    return snapshot;
  } catch (const nlohmann::json::exception& error) {
    const std::string_view what = error.what();
    throw BadInput("the file is not a snapshot: " + text::printable(what.substr(what.find(' ') + 1)), fix);
  }
}

std::string Snapshot::dump() const {
  nlohmann::json root = answers;
  root[kFormatKey] = kFormat;
  return root.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + "\n";
}

std::optional<std::string> Snapshot::file(const std::string& path) {
  return kept(answers.files, path, source_ != nullptr ? source_->file(path) : std::nullopt);
}

std::optional<std::string> Snapshot::variable(const std::string& name) {
  return kept(answers.variables, name, source_ != nullptr ? source_->variable(name) : std::nullopt);
}

std::optional<std::string> Snapshot::sysctl(const std::string& name) {
  return kept(answers.sysctl, name, source_ != nullptr ? source_->sysctl(name) : std::nullopt);
}

std::vector<std::string> Snapshot::folder(const std::string& path) {
  const std::string prefix = path + "/";
  if (source_ != nullptr) {
    for (const std::string& name : source_->folder(path)) answers.paths.insert(prefix + name);
  }
  std::set<std::string> names;
  const auto add = [&](const std::string& below) {
    if (!below.starts_with(prefix)) return false;
    names.insert(below.substr(prefix.size(), below.find('/', prefix.size()) - prefix.size()));
    return true;
  };
  for (auto at = answers.paths.lower_bound(prefix); at != answers.paths.end() && add(*at);) ++at;
  for (auto at = answers.files.lower_bound(prefix); at != answers.files.end() && add(at->first);) ++at;
  return {names.begin(), names.end()};
}

bool Snapshot::may_use(const std::string& node) {
  if (source_ != nullptr && source_->may_use(node)) answers.paths.insert(node);
  return answers.paths.contains(node);
}

driver::Query Snapshot::nvml() { return source_ != nullptr ? answers.nvml = source_->nvml() : answers.nvml; }

driver::Query Snapshot::cuda() { return source_ != nullptr ? answers.cuda = source_->cuda() : answers.cuda; }

int Snapshot::cuda_version() {
  return source_ != nullptr ? answers.cuda_version = source_->cuda_version() : answers.cuda_version;
}

std::vector<toolkit::InstalledToolkit> Snapshot::toolkits() {
  if (source_ != nullptr) {
    answers.toolkits.clear();
    for (const auto& [ptxas, release] : source_->toolkits())
      answers.toolkits.emplace_back(to_string(release), ptxas);
  }
  std::vector<toolkit::InstalledToolkit> found;
  for (const auto& [release, ptxas] : answers.toolkits) {
    if (const std::optional<Version> version = parse_version(release)) found.push_back({ptxas, *version});
  }
  return found;
}

}  // namespace gpuatlas::detect
