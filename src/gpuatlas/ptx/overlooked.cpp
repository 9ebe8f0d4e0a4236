#include "gpuatlas/ptx/overlooked.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "gpuatlas/base/text.hpp"
#include "gpuatlas/ptx/spelling.hpp"

namespace gpuatlas::ptx {
namespace {

struct Strays {
  std::string_view modifiers;
  std::string_view after;        ///< The starts of mnemonics; empty for any.
  std::string_view except = {};  ///< Those that do read the modifiers.
  Version until = {};
};

/// Found by adding each modifier of the catalog to spellings of each rule.
constexpr std::array<Strays, 26> kStrays = {{
    {"acc::f16 acc::f32", "", "multimem.ld_reduce fabric.try_pullred"},
    {"b8x16 b6x16_p32 b4x16_p64", "", "ldmatrix tcgen05.cp"},
    {"b2", "", "spcompress spdecompress"},
    {"finite infinite number notanumber normal subnormal", "", "testp"},
    {"global_address rank box_dim global_dim global_stride element_stride elemtype interleave_layout "
     "swizzle_mode swizzle_atomicity fill_mode",
     "", "tensormap.replace"},
    {"pred texref samplerref surfref",
     "abs add atom cos cp.reduce cvt ex2 fabric fma ldmatrix lg2 max min mul multimem neg rcp red rsqrt set "
     "setp sin spcompress spdecompress sqrt sub tanh wgmma.mma_async wmma.mma"},
    {"b1 b4 s2 u2 s4 u4 bf16 bf16x2 tf32", "mma movmatrix wmma.load wmma.store"},
    {"kind::* xor and popc", "mma"},
    {"row col", "ldmatrix stmatrix movmatrix tcgen05.cp tcgen05.ld tcgen05.st wgmma.mma_async"},
    {"v2 v4 v8", "mma wgmma.mma_async wmma st.async red.async"},
    {"shared shared::cta mbarrier::complete_tx::bytes", "st.async"},
    {"tensormap", "prefetch"},
    {"oob", "", "", {12, 0}},
    {"b1 b4 s2 u2 s4 u4 bf16 bf16x2 tf32", "abs fma max min neg", "", {12, 5}},
    {"NaN", "tcgen05.ld"},
    {"po", "vmad"},
    {"mbarrier::report::*", "cp.async.bulk.tensor cp.reduce.async.bulk.tensor"},
    {"mbarrier_init", "fence"},
    {"uni", "tex tld4"},
    {"any all", "bar"},
    {"b128", "cp.async.bulk multimem.cp"},
    {"cta cluster gpu sys", "cp.async.bulk cp.reduce.async.bulk multimem.cp mbarrier.check_layout"},
    {"L1::32B", "ld cp.async.ca cp.async.cg"},
    {"sync_restrict::*", "fence.proxy fence.mbarrier_init cp.async.bulk.wait_group tcgen05.commit"},
    {"async", "fence", "fence.proxy"},
    {"global shared shared::cta shared::cluster", "fence.proxy"},
}};

struct Omission {
  std::string_view modifier;
  std::string_view after;
  std::string_view with = {};  ///< Another modifier that must be there.
  Version until = {};
};

constexpr std::array<Omission, 7> kOmissions = {{
    {"v2", "st.async red.async suld sust"},
    {"v4", "st.async red.async suld sust"},
    {"mbarrier::complete_tx::bytes", "st.async"},
    {"aligned", "tcgen05.ld", "red", {13, 4}},
    {"relaxed", "cp.async.bulk multimem.cp", "b128", {13, 4}},
    {"all", "vote", "pred", {12, 9}},
    {"f16", "wmma.load.a wmma.load.b", "", {12, 9}},
}};

bool begins_with_one_of(std::string_view mnemonic, std::string_view starts) {
  const std::vector<std::string_view> all = text::split(starts, " ");
  return std::any_of(all.begin(), all.end(), [&](std::string_view start) {
    if (start.ends_with('*')) return mnemonic.starts_with(start.substr(0, start.size() - 1));
    return mnemonic == start || (mnemonic.starts_with(start) && mnemonic[start.size()] == '.');
  });
}

const Strays* find_stray(std::string_view modifier, std::string_view mnemonic) {
  const auto* const found = std::ranges::find_if(kStrays, [&](const Strays& strays) {
    return begins_with_one_of(modifier, strays.modifiers) && !begins_with_one_of(mnemonic, strays.except) &&
           (strays.after.empty() || begins_with_one_of(mnemonic, strays.after));
  });
  return found == kStrays.end() ? nullptr : found;
}

class Repairer {
 public:
  Repairer(std::string_view mnemonic, const std::vector<Item>& items, bool by_value)
      : mnemonic_(mnemonic), items_(items), by_value_(by_value) {}

  std::vector<Repair> all() {
    drop_modifiers();
    mend_mnemonic();
    if (items_.empty() || items_.back().operand >= kMostOperands) return std::move(repairs_);
    for (std::uint16_t operand = 0; operand <= items_.back().operand; ++operand) mend_operand(operand);
    mend_shape();
    return std::move(repairs_);
  }

 private:
  /// Each repair is matched afresh, and no instruction has more.
  static constexpr std::size_t kMostOperands = 12;

  bool is(std::string_view starts) const { return begins_with_one_of(mnemonic_, starts); }

  Repair& add(std::string mistake, Version until = {}) {
    return repairs_.emplace_back(Repair{std::move(mistake), std::string(mnemonic_), items_, until});
  }

  void drop_modifiers() {
    const std::vector<std::string_view> words = text::split(mnemonic_, ".");
    for (std::size_t i = 1; i < words.size() && words.size() < kMostModifiers; ++i) {
      const auto dot = static_cast<std::size_t>(words[i].data() - mnemonic_.data()) - 1;
      std::string rest = std::string(mnemonic_).erase(dot, words[i].size() + 1);
      if (const Strays* const strays = find_stray(words[i], rest))
        add(fmt::format("a stray .{}", words[i]), strays->until).mnemonic = std::move(rest);
    }
  }

  /// Where the dot before the modifier is.
  std::size_t find(std::string_view modifier) const {
    return fmt::format("{}.", mnemonic_).find(fmt::format(".{}.", modifier));
  }

  bool has(std::string_view modifier) const { return find(modifier) != std::string::npos; }

  void swap(std::string_view wrong, std::string_view right, std::string mistake) {
    add(std::move(mistake)).mnemonic.replace(find(wrong) + 1, wrong.size(), right);
  }

  void mend_mnemonic() {
    if (is("fence.proxy") && has("acq_rel") && text::contains(mnemonic_, "::"))
      repairs_.push_back(
          {".acq_rel in a fence between two proxies", "fence.proxy.tensormap::generic.release.gpu"});
    for (const Omission& omission : kOmissions) {
      if (is(omission.after) && !has(omission.modifier) && (omission.with.empty() || has(omission.with)))
        add(fmt::format("a missing .{}", omission.modifier), omission.until)
            .mnemonic.append(".")
            .append(omission.modifier);
    }
    if (is("wmma.load.c wmma.store.d") && has("f32") && (has("m8n8k32") || has("m8n8k128")))
      swap("f32", "s32", "the type of an integer matrix");
    if (is("wmma.mma") && has("u32")) swap("u32", "s32", "the type of an integer matrix");
    if (is("cvt") && has("f32") && (has("e2m1p4x4") || has("ue8m0x4")))
      add("a result type that cvt does not have").mnemonic = "cvt.rn.f16x2.f32";
    // ptxas crashes on these or not, as its memory happens to lie.
    for (const std::string_view narrow : {"b8", "u8", "s8", "b16", "u16", "s16"}) {
      if (is("ld ldu") && has("v8") && has(narrow)) swap(narrow, "b32", "a load of eight narrow values");
    }
  }

  /// Returns where the operand was.
  static std::vector<Item>::iterator erase_operand(std::vector<Item>& items, std::uint16_t operand) {
    return items.erase(std::ranges::lower_bound(items, operand, {}, &Item::operand),
                       std::ranges::upper_bound(items, operand, {}, &Item::operand));
  }

  static void insert_address(std::vector<Item>& items, std::vector<Item>::iterator place,
                             std::uint16_t operand) {
    items.insert(place, {{.sign = '[', .operand = operand},
                         {.kind = Kind::kAnything, .operand = operand},
                         {.sign = ']', .operand = operand}});
  }

  /// Puts whatever is wanted there in the operand's place.
  void forgive(std::uint16_t operand, std::string mistake) {
    std::vector<Item>& items = add(std::move(mistake)).items;
    items.insert(erase_operand(items, operand), {.kind = Kind::kAnything, .operand = operand});
  }

  bool may_be_spare(std::uint16_t operand) const {
    const bool has_scale = items_.back().kind == Kind::kInteger && items_.back().value < 16;
    if (operand != items_.back().operand)
      return is("tex tld4") || (is("tcgen05.mma") && operand >= 4 && has_scale);
    return is("tex tld4") || (is("cvt") && has("ue5m3x2")) ||
           (is("atom") && (has("exch") || has("and") || has("or") || has("xor")));
  }

  void mend_operand(std::uint16_t operand) {
    const Item& first = *std::ranges::lower_bound(items_, operand, {}, &Item::operand);
    if (!first.is('[') && is("cp.async.bulk cp.reduce.async.bulk fabric")) {
      std::vector<Item>& items = add("an address without its brackets").items;
      insert_address(items, erase_operand(items, operand), operand);
    }
    if (first.is('{') && (operand == 2 || operand == 3) && is("tex.grad"))
      forgive(operand, "a gradient of another length");
    if (first.is('{') && operand == 2 && is("tex.level")) forgive(operand, "a vector in place of the level");
    if (operand > 0 && !first.is('[') && may_be_spare(operand)) {
      std::vector<Item>& items = add("a spare or misplaced operand").items;
      std::for_each(erase_operand(items, operand), items.end(), [](Item& item) { --item.operand; });
    }
  }

  void mend_shape() {
    const Item& last = items_.back();
    const auto is_long = [](const Item& item) {
      return item.kind == Kind::kInteger && item.value >> 32 != 0;
    };
    if (by_value_ && std::ranges::any_of(items_, is_long)) {
      for (Item& item : add("the upper half of a constant").items) item.value &= 0xFFFFFFFF;
    }
    if (is("st.async red.async") && last.operand == 1) {
      std::vector<Item>& items = add("a missing barrier").items;
      insert_address(items, items.end(), 2);
    }
  }

  std::string_view mnemonic_;
  const std::vector<Item>& items_;
  bool by_value_;
  std::vector<Repair> repairs_;
};

}  // namespace

std::vector<Repair> repairs_of(std::string_view mnemonic, const std::vector<Item>& items, bool by_value) {
  return Repairer(mnemonic, items, by_value).all();
}

}  // namespace gpuatlas::ptx
