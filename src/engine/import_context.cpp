#include <algorithm>

#include "core/text.h"
#include "engine/engine.h"
#include "engine/ownership.h"
#include "engine/settings.h"

namespace smelt {
namespace {

uint64_t shortened(const Digest& digest) { return digest.prefix() | 2; }

std::string inputOf(Dependency::Kind kind, const std::string& file) {
  if (kind == Dependency::Kind::Listing) return input::listing(file);
  if (kind == Dependency::Kind::Search) return input::search(Path(file).filename());
  return kind == Dependency::Kind::Content ? input::content(file) : input::presence(file);
}

void noteForExplaining(const Dependency& dependency, const Path& sourceFolder, Inputs& inputs) {
  const std::string name = dependency.path.relativeTo(sourceFolder);
  switch (dependency.kind) {
    case Dependency::Kind::Content: inputs.files[name] = shortened(dependency.digest); break;
    case Dependency::Kind::Present: inputs.files.try_emplace(name, Inputs::kPresent); break;
    case Dependency::Kind::Absent: inputs.files[name] = Inputs::kAbsent; break;
    case Dependency::Kind::Listing: inputs.listings[name] = shortened(dependency.digest); break;
    case Dependency::Kind::Search: break;  // the file that it now uses, or no longer uses, explains it better
  }
}

}  // namespace

const Project& ImportContext::project() const { return engine_.project_; }

size_t ImportContext::memoryBudget() const { return engine_.options_.memory; }

void ImportContext::state(std::string key, std::string value) {
  const std::lock_guard lock(engine_.mutex_);
  job_.stated.push_back({job_.step, std::move(key), std::move(value)});
}

std::optional<std::string> ImportContext::firstFact(const std::string& key) {
  const std::lock_guard lock(engine_.mutex_);
  engine_.graph_.noteRead(job_, input::firstFact(key));
  std::vector<std::string> values = engine_.graph_.valuesOf(key, 1);
  return values.empty() ? std::nullopt : std::optional(std::move(values[0]));
}

void ImportContext::claim(const std::string& path, std::string value) { state(kClaimMark + path, std::move(value)); }

std::vector<std::string> ImportContext::claims() {
  const std::string key = kClaimMark + job_.path;
  const std::lock_guard lock(engine_.mutex_);
  engine_.graph_.noteRead(job_, input::fact(key), false);
  return engine_.graph_.valuesOf(key);
}

void ImportContext::awaitEncoding(const std::string& path) {
  const std::lock_guard lock(engine_.mutex_);
  const Job* other = engine_.scheduler_.find(path);
  if (other && other != &job_ && other->step <= Step::Encode) throw MustAwait{path};
}

// The job becomes a reader only once the work is done, so a change in the meantime would not have dirtied it.
void ImportContext::recordDependencies(const std::function<void(std::vector<Dependency>&)>& work,
                                       std::vector<Dependency>* copy) {
  std::unique_lock lock(engine_.mutex_);
  const size_t changesBefore = engine_.tree_.changes();
  lock.unlock();
  std::vector<Dependency> dependencies;
  std::exception_ptr failure;
  try {
    work(dependencies);
  } catch (...) {
    failure = std::current_exception();
  }
  std::erase_if(dependencies, [&](const Dependency& dependency) {
    return dependency.path == job_.asset.file || !isWithin(dependency.path, project().root);
  });
  if (!dependencies.empty()) {
    lock.lock();
    bool mayBeStale = engine_.tree_.changes() != changesBefore;
    for (const Dependency& dependency : dependencies) {
      engine_.graph_.noteRead(job_, inputOf(dependency.kind, engine_.tree_.relative(dependency.path)));
      mayBeStale |= engine_.tree_.track(dependency.path.parent());
      noteForExplaining(dependency, project().source, job_.inputs);
    }
    lock.unlock();
    const auto holds = [&](const Dependency& dependency) { return engine_.hashes_.holds(dependency); };
    if (mayBeStale && !std::ranges::all_of(dependencies, holds)) {
      lock.lock();
      engine_.scheduler_.restart(job_);
    }
  }
  if (copy) *copy = std::move(dependencies);
  if (failure) std::rethrow_exception(failure);
}

ActionResult ImportContext::run(const Action& action, std::vector<Dependency>* looked) {
  ActionResult result;
  recordDependencies([&](std::vector<Dependency>& list) { result = engine_.baking_->baker->run(action, &list); },
                     looked);
  return result;
}

void ImportContext::withFiles(const std::function<void(Files&)>& work) {
  recordDependencies([&](std::vector<Dependency>& looked) {
    Files files(project().root, &engine_.hashes_.listings());
    try {
      work(files);
    } catch (...) {
      looked = files.dependencies();
      throw;
    }
    looked = files.dependencies();
  });
}

FileContent ImportContext::contentOf(const Path& file) {
  std::optional<FileContent> content;
  recordDependencies([&](std::vector<Dependency>& looked) {
    content = engine_.hashes_.contentOf(file);
    looked.push_back(
        {content ? Dependency::Kind::Content : Dependency::Kind::Absent, file, content.value_or(FileContent()).digest});
  });
  if (!content) throw Error("file.missing", "is missing").in(file);
  return *content;
}

Bytes ImportContext::load(const Blob& blob) const {
  try {
    return engine_.baking_->baker->load(blob);
  } catch (const Error&) {
    const std::lock_guard lock(engine_.mutex_);
    engine_.graph_.markReaders(input::blob(blob.digest), job_.wave);
    throw;
  }
}

void ImportContext::offer(const Blob& blob) {
  const std::lock_guard lock(engine_.mutex_);
  engine_.graph_.noteRead(job_, input::blob(blob.digest));
}

Output ImportContext::outputOf(std::string path, const Blob& blob) const {
  return {{std::move(path), {blob.digest, blob.size}}, [context = *this, blob] { return context.load(blob); }};
}

std::optional<FileContent> ImportContext::contentMadeFrom(const std::string& path, const Digest& recipe) const {
  const std::optional<OutputFolder::File> file = engine_.output_.find(path);
  return file && file->recipe == recipe ? std::optional(file->content) : std::nullopt;
}

std::string ImportContext::sourcePathOf(const Path& file) {
  const Path normal = file.normal();
  if (!isWithin(normal, project().source) || normal == project().source) return {};
  std::string path = '/' + toNfc(normal.relativeTo(project().source).text());
  const std::lock_guard lock(engine_.mutex_);
  engine_.graph_.noteRead(job_, input::source(path));
  return engine_.graph_.isSource(path) ? path : std::string();
}

std::vector<std::string> ImportContext::sourcesBelow(const std::string& foldedFolder) {
  const std::lock_guard lock(engine_.mutex_);
  engine_.graph_.noteRead(job_, input::sourcesBelow(foldedFolder));
  return engine_.tree_.sourcesBelow(foldedFolder);
}

Source ImportContext::describe(const std::string& path) {
  Graph& graph = engine_.graph_;
  std::unique_lock lock(engine_.mutex_);
  graph.noteRead(job_, input::source(path));
  graph.noteRead(job_, input::rules());
  const std::optional<GraphNode> node = graph.nodeAt(path);
  if (!node || node->files.empty()) throw Error("file.missing", "is missing").in(path.substr(1));
  for (const std::string_view suffix : {std::string_view(), kSidecarSuffix, kEngineSettingsSuffix})
    graph.noteRead(job_, input::content(node->files[0] + std::string(suffix)));
  lock.unlock();

  Source source = sourceAt(project(), engine_.registry_, engine_.tree_.absolute(node->files[0]));
  Report repeated;
  readSettings(project(), source, repeated);
  lock.lock();
  if (source.guid.empty()) source.guid = derivedGuidOf(graph, job_, path);
  return source;
}

std::optional<std::string> ImportContext::pathWithGuid(const std::string& guid) {
  const std::lock_guard lock(engine_.mutex_);
  return ownerOfGuid(engine_.graph_, job_, guid, GuidKind::Derived);
}

std::optional<std::string> ImportContext::pathHoldingGuid(const std::string& guid) {
  const std::lock_guard lock(engine_.mutex_);
  return ownerOfGuid(engine_.graph_, job_, guid, GuidKind::Inner);
}

std::vector<std::string> ImportContext::unidentifiedSources() {
  const std::lock_guard lock(engine_.mutex_);
  return listUnidentified(engine_.graph_, job_);
}

std::string ImportContext::probe(const std::string& name) {
  const std::lock_guard lock(engine_.mutex_);
  engine_.graph_.noteRead(job_, input::probe(name));
  if (std::optional<std::string> known = engine_.store_.get(StoreTable::Probes, name)) return std::move(*known);
  std::string answer = engine_.registry_.probe(project(), name);
  engine_.store_.put(StoreTable::Probes, name, answer);
  return answer;
}

std::shared_ptr<void> ImportContext::shared(std::type_index type, const std::function<std::shared_ptr<void>()>& make) {
  const std::lock_guard lock(engine_.mutex_);
  if (std::exchange(engine_.sharedAtChange_, engine_.tree_.changes()) != engine_.tree_.changes())
    engine_.shared_.clear();
  std::shared_ptr<void>& object = engine_.shared_[type];
  return object ? object : object = make();
}

}  // namespace smelt
