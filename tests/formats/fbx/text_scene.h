#pragma once

#include <string>
#include <vector>

#include "formats/fbx/read.h"
#include "support/rigs.h"
#include "support/workspace.h"

namespace smelt::test {

/// One entry of a property list.
std::string prop(std::string_view name, std::string_view values);

/// `Name: *3 { a: 1,2,3 }`
std::string array(std::string_view name, std::string_view numbers);

/// A layer element, such as layer("Normal", "ByPolygon", array("Normals", "0,0,1")).
std::string layer(std::string_view type, std::string_view mapping, std::string_view arrays);

/// The unit square in the XY plane, facing +Z.
extern const std::string kQuad;

/// "KeyAttrFlags" values.
constexpr int kLinear = 0x4;
constexpr int kStepped = 0x2;
constexpr int kSteppedNext = 0x102;
constexpr int kCubicFlat = 0x408;

struct Keys {
  std::vector<std::pair<double, double>> points;  // seconds and value
  int flags = kLinear;
  std::string more = {};
};

/// Builds a text FBX 7.4, in metres unless `settings` is changed.
struct TextScene {
  std::string settings = prop("UnitScaleFactor", "100");
  std::string creator;
  std::string definitions;
  std::string objects;
  std::string connections;
  int lastId = 0;
  int stack = 0;
  int currentLayer = 0;
  TempFolder folder;
  Report report;

  /// Adds an object, connected to `destination` or to its `property`.
  int add(std::string_view kind, std::string_view name, std::string_view subtype, std::string_view properties,
          std::string_view body, int destination, std::string_view property = {});
  void connect(int source, int destination, std::string_view property = {});

  int node(std::string_view name, std::string_view properties = {}, int parent = 0, std::string_view subtype = "Null");
  int mesh(int owner, std::string_view body = kQuad);
  int material(int owner, std::string_view properties, std::string_view name = "paint");
  int texture(int owner, std::string_view property, std::string_view path, std::string_view properties = {});

  /// Starts a take with one layer.
  void take(std::string_view name, double start, double stop);
  void addLayer(std::string_view properties);
  void animate(int target, std::string_view property, std::string_view channel, const Keys& keys);

  std::string text() const;
  Model read(const FbxOptions& options = {});
  /// The texts of the messages with that code, joined.
  std::string said(std::string_view code) const;
};

Model readFbxBytes(ByteView bytes);

}  // namespace smelt::test
