#include <optional>
#include <string>

#include <gtest/gtest.h>
#include <millrace/phrases.h>

#include "text/matcher/phrase_helpers.h"
#include "text/matcher/random_case.h"

namespace millrace {
namespace {

TEST(MaskSpans, CoverHitsThatStarsWouldCreate) {
  EXPECT_EQ(mask_in_blocks(make_phrases({"blue", "berry pie"}, {"blue berry"}),
                           "a blue berry\r\npie, blue berry", 3),
            "a **** *****\r\n***, blue berry");
  EXPECT_EQ(mask_in_blocks(make_phrases({"蓝莓", "苹果"}, {}, true), "蓝苹果莓好", 3), "****好");
  EXPECT_EQ(mask_in_blocks(make_phrases({"z*p", "蓝"}), "z蓝p q", 1), "*** q");
}

TEST(MaskSpans, FailWhereStarsCannotHideATerm) {
  EXPECT_EQ(mask_in_blocks(make_phrases({"**", "zorp"}), "a zorp", 2), std::nullopt);
  const Phrases chain = make_phrases({"a", "*蓝"});
  EXPECT_EQ(mask_in_blocks(chain, "a" + repeat("蓝", 6), 1), repeat("*", 7));
  EXPECT_EQ(mask_in_blocks(chain, "a" + repeat("蓝", 7), 1), std::nullopt);
}

TEST(MaskSpans, FollowAChainOfPaddedHitsAcrossBlocks) {
  const std::string text = "a" + repeat(std::string(8000, ' ') + "蓝", 6);
  EXPECT_EQ(mask_in_blocks(make_phrases({"a", "* 蓝"}), text, 5000), repeat("*", 1 + 6 * 8001));
}

TEST(MaskSpans, CoverDenseHitsInSeveralSlices) {
  EXPECT_TRUE(mask_in_blocks(make_phrases({"蓝"}), repeat("蓝\r\n", 120'000), 1 << 20) ==
              repeat("*\r\n", 120'000));
}

TEST(MaskSpans, LeaveNoHitWhereverBlocksAreCut) {
  std::size_t cascade_count = 0;
  for (unsigned seed = 0; seed < 1000 && !HasFailure(); ++seed) {
    const RandomCase input(seed, seed % 50 == 0 ? 1000 : 30);
    for (const bool loose : {false, true}) {
      const Phrases phrases = make_phrases(input.terms, input.allowed, loose);
      PhraseFinder finder(phrases);
      std::optional<std::string> expected = input.text;
      int round = 0;
      for (; round < 7 && !finder.find(*expected).empty(); ++round) {
        expected = apply_mask(*expected, finder.find(*expected));
      }
      if (!finder.find(*expected).empty()) expected.reset();
      if (expected && round > 1) ++cascade_count;
      EXPECT_EQ(mask_in_blocks(phrases, input.text, 1 + input.text.size() / 20), expected)
          << "seed " << seed << ", loose " << loose;
    }
  }
  EXPECT_GT(cascade_count, 100U);
}

}  // namespace
}  // namespace millrace
