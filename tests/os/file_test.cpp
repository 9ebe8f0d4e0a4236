#include "gpuatlas/os/file.hpp"

#include <algorithm>

#include "gpuatlas/base/error.hpp"
#include "gpuatlas/os/mapped_file.hpp"
#include "support/support.hpp"

namespace gpuatlas::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

/// Runs a line of shell in the folder, with `$0` as the program.
os::ProcessResult in_shell(const Scratch& folder, const std::string& line) {
  return os::run_process({"bash", "-c", R"(cd "$1" && )" + line, build_dir() / "gpuatlas", folder.path()});
}

TEST(Input, ThatShrinksWhileItIsMappedIsAnError) {
  const Scratch scratch;
  const std::string path = scratch.write("large", std::string(1 << 20, 'x'));
  os::InputStream input(path);
  const auto shrink_then_read = [&](std::string_view bytes, const os::ReleasePages&) {
    fs::resize_file(path, 10);
    EXPECT_EQ(std::ranges::count(bytes, 'x'), 10);
  };
  EXPECT_THAT([&] { os::with_bytes(input, shrink_then_read); },
              testing::ThrowsMessage<BadInput>(HasSubstr("shrank")));
}

TEST(Input, IsReadUpToItsLimitAndNoFurther) {
  const Scratch scratch;
  EXPECT_EQ(os::read_file(scratch.write("a", "12345"), 5), "12345");
  EXPECT_THROW(os::read_file(scratch.path() / "a", 4), BadInput);
  for (const char* const command : {"where -", "archs -", "check - --on H100", "inspect /dev/zero"}) {
    const os::ProcessResult run = in_shell(scratch, std::string(R"("$0" )") + command + " </dev/zero");
    EXPECT_EQ(run.exit_code, 2) << command;
    EXPECT_THAT(run.err, HasSubstr("limit of")) << command;
  }
}

TEST(Output, NeverReplacesAnInputOrAReadOnlyFile) {
  const Scratch scratch;
  const std::string forms = "add.f32 %f1, %f2, %f3;\n";
  const std::string mine = scratch.write("mine", forms);
  fs::create_symlink("mine", scratch.path() / "link");
  fs::permissions(scratch.write("kept", forms), fs::perms::owner_read);
  for (const char* const words :
       {"probe --forms mine -o mine", "probe --forms mine -o link", "probe --forms - -o mine <mine",
        "detect --from mine --save ./mine", "detect --save kept"}) {
    const os::ProcessResult run = in_shell(scratch, std::string(R"("$0" )") + words);
    EXPECT_EQ(run.exit_code, 2) << words;
    EXPECT_THAT(run.err, testing::ContainsRegex("would replace|read-only")) << words;
  }
  EXPECT_EQ(os::read_file(mine), forms);
  EXPECT_EQ(os::read_file(scratch.path() / "kept"), forms);
}

TEST(Output, IsAddedToWhatARedirectionPointsTo) {
  const Scratch scratch;
  for (const char* const words : {"/proc/self/fd/1 >>log", "log >>log", "/dev/fd/3 3>>log"}) {
    const std::string log = scratch.write("log", "earlier\n");
    EXPECT_EQ(in_shell(scratch, std::string(R"("$0" detect --save )") + words).exit_code, 0) << words;
    EXPECT_THAT(os::read_file(log), testing::StartsWith("earlier\n{")) << words;
  }
}

TEST(Output, AnErrorWithNowhereToGoKeepsItsExitCode) {
  const Scratch scratch;
  EXPECT_EQ(in_shell(scratch, R"("$0" show XX 2>/dev/full)").exit_code, 2);
  EXPECT_EQ(in_shell(scratch, R"("$0" show XX 2>&-)").exit_code, 2);
  EXPECT_EQ(in_shell(scratch, R"("$0" show H100 >&-)").exit_code, 2);
}

}  // namespace
}  // namespace gpuatlas::test
