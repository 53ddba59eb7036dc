#pragma once

/// What each kind of error costs, against squared distance times area. Lengths are in units of the model's radius.
namespace smelt::simplify {

/// The distance that costs as much as a radian of shading normal.
constexpr float kNormalLength = 0.015f;
/// A texture that slides by some distance costs as this share of that distance off the surface.
constexpr float kUvSlide = 0.5f;
/// The most length that one UV unit counts for. Palette UVs have almost no area, and would count without bound.
constexpr float kUvLongest = 2.0f;
/// The distance that costs as much as going from black to white.
constexpr float kColorLength = 0.03f;
/// The distance that costs as much as taking another label, such as the id of a feature.
constexpr float kLabelLength = 0.05f;
/// How far two joints are taken to move apart, for the cost of shifting weight from one to the other.
constexpr float kJointLength = 0.02f;

/// Moving an edge sideways costs as a strip this many times as wide as the edge is long.
constexpr float kBorderStrip = 1.0f;
constexpr float kSeamStrip = 0.6f;
constexpr float kCreaseStrip = 0.1f;

/// The share of a vertex's area that is taken to be as far from the new surface as the vertex itself.
constexpr float kLostShare = 0.5f;

}  // namespace smelt::simplify
