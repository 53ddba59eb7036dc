#include "model/prune.h"

#include "model/remap.h"

namespace smelt {

std::vector<Entry> findUnused(const Model& model) {
  // Entries are numbered across all tables, with the Model itself first.
  std::vector<Entry> entries(1);
  std::array<size_t, kKindCount> firstOf{};
  forEachTable([&](Kind kind, auto table) {
    firstOf[static_cast<size_t>(kind)] = entries.size();
    for (uint32_t i = 0; i < (model.*table).size(); ++i) entries.push_back({kind, i});
  });
  const auto numberOf = [&](Entry entry) {
    return entry.index == kNoIndex ? 0 : firstOf[static_cast<size_t>(entry.kind)] + entry.index;
  };

  std::vector<std::vector<size_t>> uses(entries.size());
  forEachReference(model, [&](const Reference& reference) {
    if (reference.owner.kind == Kind::Morph) return;  // a morph changes what is shown, and shows nothing itself
    uses[numberOf(reference.owner)].push_back(numberOf(reference.target));
  });
  std::vector<size_t> pending;
  for (const Entry entry : entries) {
    const Kind kind = entry.kind;
    if (kind == Kind::Node || kind == Kind::Clip || kind == Kind::Scene || kind >= Kind::Variant) {
      pending.push_back(numberOf(entry));
    }
  }
  std::vector<bool> reached(entries.size());
  while (!pending.empty()) {
    const size_t number = pending.back();
    pending.pop_back();
    if (!reached[number]) pending.insert(pending.end(), uses[number].begin(), uses[number].end());
    reached[number] = true;
  }
  std::erase_if(entries, [&](Entry entry) { return reached[numberOf(entry)]; });
  return entries;
}

void pruneUnused(Model& model, Report& report) {
  Remap remap(model);
  for (const Entry entry : findUnused(model)) remap.remove(entry);
  remap.apply(model, report);
}

}  // namespace smelt
