#include <gmock/gmock.h>
#include <stdexcept>
int share(int total, int people) { return total / people; }
TEST(Till, RoundsUp) {
    EXPECT_EQ(share(100, 3), 34) << "three people";
    EXPECT_TRUE(share(1, 2));
}
TEST(Till, Splits) { EXPECT_EQ(share(4, 2), 2); }
TEST(Till, Throws) { throw std::runtime_error("drawer is stuck"); }
TEST(Till, Matches) { EXPECT_THAT(share(9, 2), testing::Gt(4)); }
TEST(Till, Later) { GTEST_SKIP() << "not yet"; }
struct Shares : testing::TestWithParam<int> {};
TEST_P(Shares, Positive) { ASSERT_GT(share(2, GetParam()), 0); }
INSTANTIATE_TEST_SUITE_P(Small, Shares, testing::Values(1, 3));
struct Drawer : testing::Test { void SetUp() override { throw std::logic_error("locked"); } };
TEST_F(Drawer, Opens) {}
TEST(Crash, Divides) { volatile int none = 0; EXPECT_EQ(share(1, none), 0); }
