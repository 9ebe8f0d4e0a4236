#include <map>

#include "gpuatlas/base/text.hpp"
#include "gpuatlas/os/file.hpp"
#include "support/support.hpp"

namespace gpuatlas::test {
namespace {
namespace fs = std::filesystem;

/// The order of docs/architecture.md. The constexpr headers come before all of these.
int layer_of(const fs::path& include) {
  const std::vector<std::string_view> layers = text::split(
      "base os names ptx binary atlas loading advise toolkit driver detect probe sass execute render "
      "commands cli",
      " ");
  if (fs::is_regular_file(source_dir() / "include" / include)) return -1;
  const std::string folder = *std::next(include.begin(), *include.begin() == "cli" ? 0 : 1);
  const auto found = std::find(layers.begin(), layers.end(), folder);
  EXPECT_NE(found, layers.end()) << include << " is in no layer";
  return static_cast<int>(found - layers.begin());
}

TEST(Layers, IncludeOnlyWhatComesBefore) {
  std::size_t includes = 0;
  for (const fs::path& root : {source_dir() / "include", source_dir() / "src"}) {
    for (const auto& entry : fs::recursive_directory_iterator(root)) {
      if (entry.path().extension() != ".cpp" && entry.path().extension() != ".hpp") continue;
      const fs::path name = entry.path().lexically_relative(root);
      const std::string source = os::read_file(entry.path());
      for (const std::string_view line : text::lines(source)) {
        if (!line.starts_with("#include \"")) continue;
        const std::string_view included = text::split(line, "\"")[1];
        EXPECT_LE(layer_of(included), layer_of(name)) << name << " includes " << included;
        const bool offline =
            layer_of(name) > layer_of("gpuatlas/os/") && layer_of(name) <= layer_of("gpuatlas/advise/");
        EXPECT_FALSE(offline && included.ends_with("process.hpp")) << name << " may start no process";
        ++includes;
      }
    }
  }
  EXPECT_GT(includes, 100U);
}

}  // namespace
}  // namespace gpuatlas::test
