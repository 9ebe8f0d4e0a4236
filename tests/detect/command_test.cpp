#include "detect/machines.hpp"
#include "gpuatlas/os/file.hpp"

namespace gpuatlas::detect {
namespace {

using testing::HasSubstr;

test::Outcome detect_from(std::string_view snapshot) {
  return test::gpuatlas({"detect", "--from", "-", "--json"}, {.input = snapshot});
}

test::Outcome with_stand_in(const std::string& save, const std::string& fails) {
  const std::string folder = test::build_dir() / "tests/detect/stand_in";
  return test::gpuatlas(
      {"detect", "--ask-driver", "--save", save, "--json"},
      {.environment = {"LD_LIBRARY_PATH=" + folder, "STAND_IN_FAILS=" + fails, "GPUATLAS_TARGET="}});
}

TEST(DetectCommand, NoGpuIsAPlainAnswer) {
  const auto run = detect_from(Snapshot().dump());
  EXPECT_EQ(run.exit_code, 0);
  EXPECT_EQ(run.json()["gpus"], nlohmann::json::array());
  EXPECT_TRUE(run.json()["driver"].is_null());
}

TEST(DetectCommand, LoadsNvidiasLibrariesAndItsSnapshotGivesTheSameAnswer) {
  const test::Scratch scratch;
  const std::string path = scratch.path() / "machine.json";
  const auto live = with_stand_in(path, "");
  EXPECT_EQ(live.json()["gpus"][0]["sm_count"], 70);
  EXPECT_EQ(live.json()["gpus"][0]["uuid"], "GPU-0a0a0a0a-0a0a-0a0a-0a0a-0a0a0a0a0a0a");
  const driver::Query nvml = Snapshot::parse(os::read_file(path)).nvml();
  EXPECT_EQ(nvml.version, "576.02");
  ASSERT_EQ(nvml.gpus.size(), 1U);
  EXPECT_EQ(nvml.gpus[0].cores, 8960);
  EXPECT_EQ(test::gpuatlas({"detect", "--ask-driver", "--from", path, "--json"}).out, live.out);
}

TEST(DetectCommand, RefusesASnapshotWithANumberThatNoDriverGives) {
  for (const std::string number : {"1e61", "12.5", "4294979336"}) {
    const test::Outcome run = test::gpuatlas(
        {"detect", "--from", "-"}, {.input = R"({"gpuatlas_snapshot": 1, "cuda_version": )" + number + "}"});
    EXPECT_EQ(run.exit_code, 2) << number;
    EXPECT_THAT(run.err, testing::HasSubstr("whole numbers"));
  }
}

TEST(DetectCommand, PassesOnWhyALibraryWouldNotStart) {
  const test::Scratch scratch;
  const auto run = with_stand_in(scratch.path() / "machine.json", "1");
  EXPECT_EQ(run.exit_code, 0);
  EXPECT_THAT(run.out, HasSubstr("Driver/library version mismatch"));
}

TEST(DetectCommand, RefusesWhatIsNoSnapshot) {
  const std::pair<std::string, std::string> cases[] = {
      {"", "not a snapshot"},
      {"[]", "no snapshot"},
      {R"({"gpuatlas_snapshot": 2})", "format 2"},
      {R"({"gpuatlas_snapshot": 1, "files": 3})", "not a snapshot"},
      {std::string(100'000, '['), "nested too deeply"}};
  for (const auto& [input, cause] : cases) {
    const auto run = detect_from(input);
    EXPECT_EQ(run.exit_code, 2);
    EXPECT_THAT(run.out + run.err, HasSubstr(cause));
  }
}

}  // namespace
}  // namespace gpuatlas::detect
