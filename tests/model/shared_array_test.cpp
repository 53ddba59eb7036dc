#include <utility>

#include <gmock/gmock.h>

#include "smelt/shared_array.h"

namespace smelt::test {
namespace {

using testing::ElementsAre;

TEST(SharedArray, CopiesOfASharedArrayHoldOneMemory) {
  SharedArray<int> first{1, 2, 3};
  first.share();
  const SharedArray<int> second = first;
  EXPECT_EQ(second.data(), std::as_const(first).data());
}

TEST(SharedArray, AWriteReachesNoCopy) {
  SharedArray<int> first{1, 2, 3};
  first.share();
  SharedArray<int> second = first;
  second[0] = 7;
  SharedArray<int> third = first;
  third.insert(third.cend(), third.cbegin(), third.cend());
  EXPECT_THAT(first.view(), ElementsAre(1, 2, 3));
  EXPECT_THAT(second.view(), ElementsAre(7, 2, 3));
  EXPECT_THAT(third.view(), ElementsAre(1, 2, 3, 1, 2, 3));
}

TEST(SharedArray, TheLastHolderWritesInPlace) {
  SharedArray<int> items{1, 2, 3};
  items.share();
  const int* before = items.view().data();
  EXPECT_EQ(items.edit().data(), before);
}

TEST(SharedArray, AReferenceTakenBeforeACopyWritesOnlyToItsOwnArray) {
  SharedArray<int> first{1, 2, 3};
  int& item = first[0];
  const SharedArray<int> second = first;
  item = 7;
  EXPECT_THAT(second.view(), ElementsAre(1, 2, 3));
}

}  // namespace
}  // namespace smelt::test
