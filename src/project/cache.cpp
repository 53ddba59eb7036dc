#include "project/cache.h"

#include "core/json.h"
#include "core/report_json.h"
#include "project/sealed_file.h"

namespace smelt {
namespace {

constexpr size_t kRecordsPerKey = 16;

const char* nameOf(Cache::Table table) { return table == Cache::Table::Blobs ? "blobs" : "records"; }

void appendRecord(Bytes& out, const Record& record) {
  appendDependencies(out, record.dependencies);
  appendValue<uint32_t>(out, record.blobs.size());
  append(out, bytesOf(record.blobs));
  appendText(out, toText(*record.facts));
  appendText(out, toText(storeReport(record.report)));
}

Record readRecord(ByteReader& reader) {
  Record record;
  record.dependencies = readDependencies(reader);
  record.blobs = reader.readArray<Blob>(reader.read<uint32_t>());
  record.facts = std::make_shared<const Json>(parseJson(readText(reader)));
  record.report = restoreReport(parseJson(readText(reader)));
  return record;
}

}  // namespace

Cache::Cache(Path folder, FolderLock::Mode mode) : folder_(std::move(folder)), lock_(folder_, mode) {
  if (!stampOf(folder_ / ".gitignore") && listFolder(folder_).empty())
    createFile(folder_ / ".gitignore", asBytes("*\n"));
}

Path Cache::pathOf(Table table, const Digest& digest) const {
  return folder_.native() + '/' + nameOf(table) + '/' + digest.hex().insert(2, 1, '/');
}

std::optional<Digest> Cache::digestOf(const Path& file) {
  return Digest::fromHex(file.parent_path().filename().string() + file.filename().string());
}

std::vector<Path> Cache::filesOf(Table table) const {
  std::vector<Path> files;
  const Path folder = folder_ / nameOf(table);
  for (const FolderEntry& shard : listFolder(folder)) {
    for (const FolderEntry& entry : listFolder(folder / shard.name)) files.push_back(folder / shard.name / entry.name);
  }
  return files;
}

Blob Cache::store(ByteView bytes) const {
  const Blob blob{sha256(bytes), bytes.size()};
  writeFile(pathOf(Table::Blobs, blob.digest), bytes);
  return blob;
}

bool Cache::has(const Blob& blob) const {
  const std::optional<FileStamp> stamp = stampOf(pathOf(Table::Blobs, blob.digest));
  return stamp && stamp->size == blob.size;
}

std::optional<Bytes> Cache::load(const Blob& blob) const {
  if (!has(blob)) return std::nullopt;
  const Path path = pathOf(Table::Blobs, blob.digest);
  Bytes bytes = readFile(path);
  if (sha256(bytes) == blob.digest) return bytes;
  removeFile(path);
  return std::nullopt;
}

std::vector<Record> Cache::recordsOf(const Digest& key) const {
  std::vector<Record> records;
  const Bytes bytes = readSealed(pathOf(Table::Records, key)).value_or(Bytes());
  for (ByteReader reader(bytes, "cache"); !reader.atEnd();) records.push_back(readRecord(reader));
  return records;
}

void Cache::addRecord(const Digest& key, const Record& record) const {
  Bytes bytes;
  appendRecord(bytes, record);
  const std::vector<Record> older = recordsOf(key);
  for (size_t i = 0; i < older.size() && i + 1 < kRecordsPerKey; ++i) {
    if (older[i].dependencies != record.dependencies) appendRecord(bytes, older[i]);
  }
  writeSealed(pathOf(Table::Records, key), bytes);
}

}  // namespace smelt
