#include <fmt/format.h>

#include "binary/checking.hpp"
#include "gpuatlas/os/file.hpp"

namespace gpuatlas::test {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr const char* kSite = "lib/python3.12/site-packages/";

std::vector<std::string> package_rows(const nlohmann::json& result) {
  std::vector<std::string> rows;
  for (const nlohmann::json& package : result["gpus"][0]["packages"]) {
    rows.push_back(fmt::format("{} {} {}", package["name"].get<std::string>(),
                               package["version"].is_null() ? "-" : package["version"].get<std::string>(),
                               package["verdict"].get<std::string>()));
  }
  return rows;
}

Outcome check_env(const std::string& variable, const fs::path& prefix, const std::string& gpu,
                  bool json = true) {
  std::vector<std::string> words = {"check", "--env", "--on", gpu};
  if (json) words.emplace_back("--json");
  os::ProcessOptions options{.environment = {variable + "=" + prefix.string()}};
  for (const std::string other : {"VIRTUAL_ENV", "CONDA_PREFIX"}) {
    if (other != variable) options.environment.push_back(other + "=");
  }
  return gpuatlas(words, options);
}

void make_venv(const Scratch& venv) {
  venv.write("pyvenv.cfg", "home = /usr/bin\ninclude-system-site-packages = false\n");
  fs::create_directory_symlink("lib", venv.path() / "lib64");
  write_all(
      venv, kSite,
      pip_package("torch", "2.5.1", {{"torch/lib/libtorch_cuda.so", library_of(cubins_for("75 80 90"))}},
                  "Requires-Dist: nvidia-cusparselt-cu12==0.6.2; platform_system == \"Linux\"\n"));
  write_all(venv, kSite,
            pip_package("a_vision", "0.20", {{"vision/_C.so", library_of(real_fatbin("ptx:75@8.0"))}},
                        "Requires-Dist: Torch (==2.5.1)\n"));
  write_all(venv, kSite, pip_package("timm", "1.0", {{"timm/a.py", "pass"}}, "Requires-Dist: a-vision\n"));
  write_all(venv, kSite,
            pip_package("extra", "1.0", {{"extra/a.py", "pass"}}, "Requires-Dist: torch; extra == 'gpu'\n"));
  write_all(venv, kSite,
            pip_package("triton", "3.1", {{"triton/libcupti.so.12", library_of(cubins_for("80"))}}));
  write_all(venv, kSite,
            pip_package("nvidia_cusparselt_cu12", "0.6.2",
                        {{"nvidia/libcusparseLt.so.0", library_of(cubins_for("80 90"))}}));
}

TEST(Environment, HasARowForEachPackageWithThoseAtFaultFirst) {
  const Scratch venv;
  make_venv(venv);
  const Outcome working = check_env("VIRTUAL_ENV", venv.path(), "H100");
  EXPECT_EQ(working.exit_code, 0);
  EXPECT_THAT(package_rows(working.json()),
              ElementsAre("a_vision 0.20 jit", "nvidia_cusparselt_cu12 0.6.2 native", "torch 2.5.1 native"));
  EXPECT_EQ(working.json()["gpus"][0]["min_driver"], "580.65.06");
  EXPECT_EQ(check_env("VIRTUAL_ENV", venv.path(), "T4").exit_code, 0);

  const Outcome failing = check_env("VIRTUAL_ENV", venv.path(), "RTX 5090");
  EXPECT_EQ(failing.exit_code, 1);
  EXPECT_THAT(package_rows(failing.json()), ElementsAre("torch 2.5.1 no-image", "a_vision 0.20 jit"));
  EXPECT_EQ(failing.json()["gpus"][0]["packages"][0]["needed_by"], nlohmann::json({"a_vision", "timm"}));
  EXPECT_THAT(check_env("VIRTUAL_ENV", venv.path(), "RTX 5090", false).out,
              testing::ContainsRegex("a_vision +0.20 +jit +needs torch"));
}

TEST(Environment, IsFoundByItsPythonAndRefusedIfThereIsNone) {
  const Scratch venv;
  make_venv(venv);
  venv.write_program("bin/python3", "");
  EXPECT_EQ(check_env("PATH", venv.path() / "bin", "H100").exit_code, 0);
  const Outcome none = check_env("PATH", venv.path() / "lib", "H100");
  EXPECT_EQ(none.exit_code, 3);
  EXPECT_THAT(none.err, HasSubstr("no venv or conda environment"));
}

TEST(Environment, NamesAnExtensionThatNoPackageLists) {
  const Scratch venv;
  make_venv(venv);
  venv.write(std::string(kSite) + "mine/_C.so", library_of(cubins_for("80")));
  const Outcome run = check_env("VIRTUAL_ENV", venv.path(), "H100");
  EXPECT_EQ(run.exit_code, 1);
  EXPECT_EQ(package_rows(run.json()).at(0), "mine - no-image");
}

TEST(Environment, FollowsAnEditableInstallToItsSourceTree) {
  const Scratch venv;
  const Scratch project;
  make_venv(venv);
  project.write("tests/my project/mine/_C.so", library_of(cubins_for("80")));
  project.write("tests/my project/build/stale.so", library_of(cubins_for("75")));
  write_all(venv, kSite, pip_package("mine", "0.1", {}));
  venv.write(std::string(kSite) + "mine-0.1.dist-info/direct_url.json",
             nlohmann::json{{"url", "file://" + project.path().string() + "/tests/my%20project"},
                            {"dir_info", {{"editable", true}}}}
                 .dump());
  EXPECT_EQ(check_env("VIRTUAL_ENV", venv.path(), "A100").exit_code, 0);
  const nlohmann::json result = check_env("VIRTUAL_ENV", venv.path(), "H100").json();
  EXPECT_EQ(package_rows(result).at(0), "mine 0.1 no-image");
  EXPECT_THAT(result["fixes"].dump(), HasSubstr("Rebuild mine"));
}

TEST(Environment, OfCondaHasPackagesOfBothManagersAndNoCache) {
  const Scratch conda;
  const auto record = [&](const std::string& name, const std::vector<std::string>& files,
                          const std::vector<std::string>& depends) {
    conda.write(
        "conda-meta/" + name + "-2.5-0.json",
        nlohmann::json{{"name", name}, {"version", "2.5"}, {"files", files}, {"depends", depends}}.dump());
  };
  conda.write("lib/libtorch_cuda.so", library_of(cubins_for("80")));
  record("libtorch", {"lib/libtorch_cuda.so"}, {});
  write_all(conda, kSite, pip_package("torch", "2.5", {}));
  record("pytorch", {std::string(kSite) + "torch-2.5.dist-info/METADATA"}, {"libtorch 2.5 cuda*"});
  write_all(conda, kSite,
            pip_package("ext", "1", {{"ext/_C.so", library_of(general_fatbin())}}, "Requires-Dist: torch\n"));
  conda.write("pkgs/old/lib/libold.so", library_of(cubins_for("75")));
  conda.write("envs/other/lib/libold.so", library_of(cubins_for("75")));
  EXPECT_EQ(check_env("CONDA_PREFIX", conda.path(), "A100").exit_code, 0);
  const nlohmann::json result = check_env("CONDA_PREFIX", conda.path(), "H100").json();
  EXPECT_THAT(package_rows(result), ElementsAre("libtorch 2.5 no-image", "ext 1 native"));
  EXPECT_EQ(result["gpus"][0]["packages"][1]["needs_failing"], nlohmann::json({"libtorch"}));
}

TEST(Environment, SeveralFilesAreJudgedEachOnItsOwn) {
  const Scratch scratch;
  const std::string good = scratch.write(
      "good.whl", zip_of(pip_package("good", "1", {{"g/_C.so", library_of(general_fatbin())}})));
  const std::string hopper = scratch.write("hopper.so", library_of(cubins_for("90a")));
  const std::string broken = scratch.write("broken.so", library_of(general_fatbin()).substr(0, 999));
  EXPECT_EQ(gpuatlas({"check", good, hopper, "--on", "H100"}).exit_code, 0);
  EXPECT_THAT(package_rows(gpuatlas({"check", good, hopper, "--on", "A100", "--json"}).json()),
              ElementsAre(hopper + " - no-image", "good 1 native"));
  EXPECT_EQ(gpuatlas({"check", good, broken, "--on", "H100"}).exit_code, 3);
  EXPECT_EQ(gpuatlas({"check", good, "missing.so", "--on", "H100"}).exit_code, 2);
  EXPECT_EQ(gpuatlas({"check", "--on", "H100"}).exit_code, 2);
}

}  // namespace
}  // namespace gpuatlas::test
