#include <fmt/format.h>

#include "binary/builders.hpp"
#include "gpuatlas/base/error.hpp"
#include "gpuatlas/binary/source.hpp"

namespace gpuatlas::test {
namespace {

using testing::HasSubstr;

/// Why the file is refused; empty if it is not.
std::string refusal(const std::string& bytes) try {
  const binary::Inventory inventory = binary::inspect_bytes(bytes, "file");
  binary::require_undamaged(inventory);
  return inventory.unread.empty() ? "" : inventory.unread[0].reason;
} catch (const Error& error) {
  return error.what();
}

constexpr std::uint64_t kZstdEntry = 0x8000;
constexpr std::uint64_t kLz4Entry = 0x2000;

TEST(Damage, EveryCutIsRefused) {
  const std::string fatbin = real_fatbin("cubin:80@13.0 ptx:80@8.0");
  const std::string bundle = bundle_of({{"hip-amdgcn-amd-amdhsa--gfx90a", "BC\xc0\xde" + noise(60)}});
  const std::string files[] = {fatbin,
                               real_cubin("13.0", "sm_90"),
                               elf_library({{".nv_fatbin", fatbin}}),
                               pe_library({{".nv_fatbin", fatbin}}),
                               zip_of({{"a", fatbin}}),
                               bundle,
                               packed_bundle_of(bundle, 1, false),
                               packed_bundle_of(bundle, 3, true)};
  for (const std::string& file : files) {
    ASSERT_EQ(refusal(file), "");
    for (std::size_t size = 64; size < file.size(); size += size + 20 < file.size() ? 13 : 1) {
      ASSERT_THAT(refusal(file.substr(0, size)), HasSubstr("damaged at offset")) << file.substr(0, 4) << size;
    }
  }
}

TEST(Damage, BadSizesInAFatbinAreRefusedWhereverItLies) {
  const std::string good = real_fatbin("cubin:80@13.0 cubin:90@13.0");
  const std::string defects[] = {
      with_number(good, 8, ~std::uint64_t{}),     // The container's size.
      with_number(good, 8, good.size() - 24),     //
      with_number(good, 24, std::uint64_t{}),     // The first entry's size.
      with_number(good, 24, -std::uint64_t{64}),  // It would step back to itself.
      with_number(good, 44, std::uint32_t{86}),   // Its target.
      with_number(good, good.find("ELF"), 'x'),
  };
  for (const std::string& bad : defects) {
    EXPECT_THAT(refusal(bad), HasSubstr("damaged"));
    EXPECT_THAT(refusal(elf_library({{".rodata", good + bad}})), HasSubstr("damaged"));
  }
}

TEST(Damage, ALostContainerIsNotPassedOver) {
  const std::string good = real_fatbin("cubin:80@13.0");
  for (const std::string& lost : {with_number(good, 0, 'x'), with_number(good, 20, std::uint32_t{})}) {
    const std::string library = elf_library({{".nv_fatbin", fmt::format("{0}{1}{0}", good, lost)}});
    EXPECT_THAT(refusal(good + lost), HasSubstr("no valid header"));
    EXPECT_THAT(refusal(library), HasSubstr("no valid header"));
    EXPECT_THAT(refusal(zip_of({{"p/a.so", library}})), HasSubstr("p/a.so: damaged"));
  }
}

TEST(Damage, PackedEntriesMustUnpackAsStated) {
  const std::string& cubin = real_cubin("13.0", "sm_90");
  const std::string frame = zstd_of(cubin);
  const auto entry = [](std::uint64_t flags, const std::string& payload, std::uint64_t unpacked) {
    return refusal(fatbin_of({{.flags = flags, .payload = payload, .unpacked = unpacked}}));
  };
  EXPECT_EQ(entry(kZstdEntry, frame, cubin.size()), "");
  EXPECT_THAT(entry(kZstdEntry, frame, cubin.size() + 1), HasSubstr("different sizes"));
  EXPECT_THAT(entry(kZstdEntry, with_number(frame, frame.size() / 2, 0), cubin.size()), HasSubstr("damaged"));
  EXPECT_THAT(entry(kZstdEntry, zstd_of(cubin + "more", false), cubin.size()),
              HasSubstr("past its stated size"));
  EXPECT_THAT(entry(kZstdEntry, frame, std::uint64_t{1} << 40), HasSubstr("bomb"));
  EXPECT_THAT(entry(kLz4Entry, noise(100), 900'000'000), HasSubstr("cannot unpack to"));
  EXPECT_THAT(entry(kLz4Entry, noise(100), 1000), HasSubstr("LZ4"));
}

TEST(Damage, ZipFaults) {
  const std::string zip = zip_of({{"a", noise(1000)}, {"b", noise(1000)}}, "ZIP_STORED");
  const std::size_t first = zip.find("PK\1\2");
  EXPECT_THAT(refusal(with_number(zip, 500, 0)), HasSubstr("checksum"));
  EXPECT_THAT(refusal(with_number(zip, zip.rfind("PK\1\2") + 42, 0)), HasSubstr("overlap"));
  EXPECT_THAT(refusal(with_number(zip, first + 24, 0xf0000000U)), HasSubstr("bomb"));
  EXPECT_THAT(refusal(with_number(zip, first + 24, 10)), HasSubstr("past its stated size"));
  EXPECT_THAT(refusal(with_number(zip, first + 8, '\1')), HasSubstr("encrypted"));
  EXPECT_THAT(refusal(zip_of({{"a", "text"}}, "ZIP_BZIP2")), HasSubstr("zip method 12"));
}

TEST(Damage, NestingHasALimit) {
  std::string archive = real_fatbin("cubin:80@13.0");
  for (int depth = 0; depth <= binary::kDeepestNesting; ++depth) {
    EXPECT_EQ(refusal(archive), "");
    archive = fmt::format("!<arch>\n{:48}{:<10}`\n{}", "a/", archive.size(), archive);
  }
  EXPECT_THAT(refusal(archive), HasSubstr("nested"));
}

TEST(Damage, BundleEntriesMayNotShareTheirBytes) {
  const std::string id = "hip-amdgcn-amd-amdhsa--gfx90a";
  const std::string bundle = bundle_of({{id, "BC\xc0\xde"}, {id, "BC\xc0\xde"}});
  EXPECT_THAT(refusal(with_number(bundle, 56 + id.size(), std::uint64_t{1024})), HasSubstr("overlap"));
}

TEST(Damage, WhatCannotBeReadIsNotCalledEmpty) {
  EXPECT_THAT(refusal("\x1f\x8b\x08" + noise(100)), HasSubstr("damaged"));
  EXPECT_THAT(refusal(".target sm_80\n.entry k() {}"), HasSubstr(".version"));
  EXPECT_THAT(refusal(noise(100)), HasSubstr("no kind that is read"));
  EXPECT_THAT(refusal("!<thin>\n"), HasSubstr("thin archive"));
}

}  // namespace
}  // namespace gpuatlas::test
