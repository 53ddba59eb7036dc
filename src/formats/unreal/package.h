#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "core/byte_reader.h"
#include "formats/unreal/versions.h"
#include "platform/error.h"

namespace smelt::unreal {

/// The Error "unreal.damaged".
Error damaged(std::string cause);

/// Names an export by its index plus 1, an import by minus that, and nothing by 0.
using ObjectRef = int32_t;

struct Import {
  std::string className;
  std::string name;
  ObjectRef outer = 0;
};

struct Export {
  std::string className;
  std::string name;
  ObjectRef outer = 0;
  uint64_t offset = 0;
  uint64_t size = 0;
  bool isAsset = false;
  ObjectRef type = 0;       // its class
  ObjectRef baseClass = 0;  // if it is a class itself
};

/// The summary and tables of an uncooked package.
struct Package {
  SharedBytes bytes;
  Versions versions;
  std::string engine;  // "5.4.4"
  std::string path;    // "/Game/Props/Barrel" when it was saved; empty before 5.1
  std::vector<std::string> names;
  std::vector<Import> imports;
  std::vector<Export> exports;
  std::map<std::string, std::string> tags;  // what the editor recorded of the asset, such as "Triangles"
  uint64_t bulkStart = 0;
  int64_t trailerStart = -1;
  uint32_t softPathCount = 0;
  uint32_t softPathStart = 0;

  /// The export that the package exists for.
  const Export& asset() const;
  /// The first of that class, or null.
  const Export* exportOfClass(std::string_view className) const;
  /// Null unless `ref` names an export.
  const Export* exportAt(ObjectRef ref) const;
  /// Null unless `ref` names an import.
  const Import* importAt(ObjectRef ref) const;
  /// The package that an import is in, as in "/Game/Props/Barrel". Empty for anything else.
  std::string packageOf(ObjectRef ref) const;
};

/// Throws "unreal.cooked", "unreal.version", "unreal.not-a-package", "unreal.truncated" or "unreal.damaged".
Package readPackage(SharedBytes bytes);

/// For a listing: `start` needs to hold only the header of a file of `fileSize` bytes, and no object can be read.
Package readPackageHeader(SharedBytes start, uint64_t fileSize);

/// How many bytes the header takes, from the first kSummaryBytes of a file.
size_t headerSizeOf(ByteView start);
constexpr size_t kSummaryBytes = 16384;

/// Adds Unreal's strings, counts and names to the bounded reader.
class Archive : public ByteReader {
 public:
  Archive(ByteView bytes, const Package& package) : ByteReader(bytes, "unreal"), package_(&package) {}

  const Package& package() const { return *package_; }

  /// A number of items that follow, checked against the bytes left.
  size_t count(size_t leastItemSize);
  bool flag() { return read<uint32_t>() != 0; }
  /// As UTF-8.
  std::string string();
  std::string name();
  /// One component of a vector or a transform.
  double real() { return package_->versions.hasDoubleVectors() ? read<double>() : read<float>(); }

  /// The package that a soft reference names, as in "/Game/Maps/Town".
  std::string softPackage();

  /// A list, undecoded.
  ByteView items(size_t itemSize) { return take(count(itemSize), itemSize); }

  template <class T>
  std::vector<T> list() {
    return readArray<T>(count(sizeof(T)));
  }

  /// A list that states the size of its items first.
  template <class T>
  std::vector<T> sizedList() {
    if (read<uint32_t>() != sizeof(T)) throw damaged("an array's items have an unexpected size");
    return list<T>();
  }

 private:
  const Package* package_;
};

}  // namespace smelt::unreal
