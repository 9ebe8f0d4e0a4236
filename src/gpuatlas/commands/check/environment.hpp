#pragma once

#include <filesystem>
#include <vector>

namespace gpuatlas::commands {

/// The folder that `VIRTUAL_ENV` or else `CONDA_PREFIX` names, or else the environment of the first `python3`
/// on the PATH. After it come the system's package folders, if a venv uses them. Throws `CannotTell` if there
/// is none.
std::vector<std::filesystem::path> active_environment();

}  // namespace gpuatlas::commands
