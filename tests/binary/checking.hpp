#pragma once

#include "binary/builders.hpp"
#include "gpuatlas/commands/check/print.hpp"

// What the tests of `check` share.
namespace gpuatlas::test {

inline commands::CheckOptions on(const std::string& gpus, const std::string& driver = "") {
  return {names::resolve_gpus(gpus),
          driver.empty() ? std::nullopt : std::optional(names::resolve_driver(driver))};
}

inline std::string verdict_of(const commands::CheckResult& result) {
  return std::string(verdict_name(result.verdict));
}

inline std::string verdict_of(const std::string& bytes, const commands::CheckOptions& options) {
  return verdict_of(commands::check_bytes(bytes, "file", options));
}

inline std::string text_of(const commands::CheckResult& result) { return commands::to_text(result, {}); }

inline std::string library_of(const std::string& fatbins) { return elf_library({{".nv_fatbin", fatbins}}); }

/// Cubins from CUDA 13.0, for targets such as "80 90a".
std::string cubins_for(const std::string& targets);

/// Cubins for every GPU from Turing to Blackwell.
inline std::string general_fatbin() { return cubins_for("75 80 90 100 120"); }

/// From the real tar, which is given `options` such as `--xz`.
std::string tar_of(const NamedBytes& members, const std::vector<std::string>& options = {});

/// What a program such as gzip makes of the bytes.
std::string filtered(const std::vector<std::string>& command, const std::string& bytes);

/// The files of a package as pip installs it, with its metadata.
NamedBytes pip_package(const std::string& name, const std::string& version, const NamedBytes& files,
                       const std::string& more_metadata = "");

inline void write_all(const Scratch& scratch, const std::string& folder, const NamedBytes& files) {
  for (const auto& [name, bytes] : files) scratch.write(folder + name, bytes);
}

}  // namespace gpuatlas::test
