#include "gpuatlas/commands/check/environment.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <map>
#include <optional>

#include "gpuatlas/base/error.hpp"
#include "gpuatlas/base/text.hpp"
#include "gpuatlas/os/file.hpp"

namespace gpuatlas::commands {
namespace fs = std::filesystem;
namespace {

std::string_view environment_variable(const char* name) {
  const char* const value = std::getenv(name);
  return value != nullptr ? value : "";
}

fs::path environment_prefix() {
  std::error_code ignored;
  for (const char* const name : {"VIRTUAL_ENV", "CONDA_PREFIX"}) {
    const std::string_view prefix = environment_variable(name);
    if (prefix.empty()) continue;
    if (os::is_folder(prefix)) return prefix;
    throw BadInput(fmt::format("{} names {}, which is no folder", name, text::printable(prefix)));
  }
  for (const fs::path folder : text::split(environment_variable("PATH"), ":")) {
    if (!fs::exists(folder / "python3", ignored)) continue;
    fs::path prefix = fs::weakly_canonical(folder / "..", ignored);
    if (fs::exists(prefix / "pyvenv.cfg", ignored) || fs::exists(prefix / "conda-meta", ignored))
      return prefix;
    break;
  }
  throw CannotTell("no venv or conda environment is active",
                   "activate one, or name its folder or a site-packages folder in place of --env");
}

/// Those of the Python that a venv was made from, if pyvenv.cfg lets it use them.
std::vector<fs::path> system_package_folders(const fs::path& prefix) {
  std::error_code ignored;
  if (!fs::exists(prefix / "pyvenv.cfg", ignored)) return {};
  const std::string contents = os::read_file(prefix / "pyvenv.cfg");
  std::map<std::string, std::string_view> settings;
  for (const std::string_view line : text::lines(contents)) {
    const std::size_t equals = line.find('=');
    settings[text::lower(text::trim(line.substr(0, equals)))] = text::trim(line.substr(equals + 1));
  }
  if (text::lower(settings["include-system-site-packages"]) != "true") return {};

  const fs::path base = fs::path(settings["home"]).parent_path();
  std::vector<fs::path> folders;
  for (const fs::directory_entry& entry : fs::directory_iterator(prefix / "lib", ignored)) {
    const fs::path& python = entry.path();
    for (const fs::path& folder :
         {base / "lib" / python.filename() / "site-packages",
          base / "local/lib" / python.filename() / "dist-packages", base / "lib/python3/dist-packages"}) {
      if (python.filename().string().starts_with("python") && os::is_folder(folder))
        folders.push_back(folder);
    }
  }
  return folders;
}

}  // namespace

std::vector<fs::path> active_environment() {
  std::vector<fs::path> folders = {environment_prefix()};
  for (fs::path& folder : system_package_folders(folders.front())) folders.push_back(std::move(folder));
  return folders;
}

}  // namespace gpuatlas::commands
