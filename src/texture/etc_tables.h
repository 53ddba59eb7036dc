#pragma once

#include <array>

namespace smelt {

constexpr int kEtcTableCount = 8;

/// What ETC1 adds to every channel of a base colour, by table and by selector from dark to light.
constexpr std::array<std::array<int, 4>, kEtcTableCount> kEtcModifiers{{
    {-8, -2, 2, 8},
    {-17, -5, 5, 17},
    {-29, -9, 9, 29},
    {-42, -13, 13, 42},
    {-60, -18, 18, 60},
    {-80, -24, 24, 80},
    {-106, -33, 33, 106},
    {-183, -47, 47, 183},
}};

constexpr int expandFiveBits(int value) { return value << 3 | value >> 2; }

}  // namespace smelt
