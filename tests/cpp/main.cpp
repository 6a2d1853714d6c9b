#include <gtest/gtest.h>

#include "mesh/ranks/ranks.hpp"

int main(int argc, char** argv) {
  tumult::ranks::initialise();
  testing::InitGoogleTest(&argc, argv);
  return RUN_ALL_TESTS();
}
