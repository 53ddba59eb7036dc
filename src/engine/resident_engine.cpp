#include "engine/resident_engine.h"

#include <algorithm>

#include "platform/parallel.h"
#include "platform/process.h"

namespace smelt {
namespace {

using namespace std::chrono_literals;

// They take what is saved or asked for while all others are in long bakes.
constexpr int kSpareWorkers = 2;
constexpr size_t kJobsOfLargeBuild = 1000;
// Changes that are published within this time make one event, as an image and the models that use it should.
constexpr auto kTimeToGather = 15ms;
// A new error may come from a file that was caught in the middle of its save, so it is not announced at once.
constexpr auto kTimeToFinishSaving = 200ms;
// How an image is encoded depends on the models that use it. One that is asked for waits so long for them to be read;
// after that it is encoded as far as is known, and again if a model turns out to need it otherwise.
constexpr auto kPatienceForClaims = 700ms;

bool isConfigFile(const Path& path, const Project& project) {
  return path == project.root / kConfigName || path == project.root / kEngineConfigName;
}

}  // namespace

ResidentEngine::ResidentEngine(const Registry& registry, EngineOptions options, Hooks hooks)
    : registry_(registry), options_(std::move(options)), hooks_(std::move(hooks)), threads_(threadCount()) {}

void ResidentEngine::work() {
  Lock lock(mutex_);
  for (;;) {
    Job* job = nullptr;
    stepped_.wait(lock, [&] { return engine_ && !isClosing_ && !failure_ && (job = engine_->scheduler().take()); });
    ++running_;
    lock.unlock();
    // An asset's own failure never comes this far, but the store's does.
    Report report;
    report.attempt({}, [&] { runWithThreads(threads_, [&] { engine_->runStep(*job); }); });
    lock.lock();
    --running_;
    if (report.failed()) failure_ = report.messages()[0];
    stepped_.notify_all();
    const bool hasNews = !engine_->entryChanges().empty() && !publishAt_;
    if (failure_ || hasNews || engine_->scheduler().wavesEnded() != wavesEnded_) stirred_.notify_one();
  }
}

void ResidentEngine::closeEngine(Lock& lock) {
  if (!engine_) return;
  isClosing_ = true;
  for (Job* job : engine_->scheduler().all()) job->cancelled = job->isRunning;
  stepped_.wait(lock, [&] { return running_ == 0; });
  publish(lock);
  // Without the commit, the next engine only has more to do.
  if (!isIdle()) ignoringErrors([&] { engine_->resume() ? engine_->commit() : void(); });
  engine_.reset();
  isClosing_ = false;
}

void ResidentEngine::openEngine(Lock& lock) {
  Report opening;
  // While the configuration is broken, the old engine stays, so that its files can still be served.
  hooks_.openProject(opening);
  closeEngine(lock);
  opening_ = {};
  engine_ = std::make_unique<Engine>(hooks_.openProject(opening_), registry_, options_, mutex_);
  ++generation_;
  wavesEnded_ = 0;
  failure_.reset();
  engine_->rescan();
}

void ResidentEngine::apply(Lock& lock, const Request& request) {
  const auto isConfig = [&](const Path& path) { return isConfigFile(path, engine_->project()); };
  const size_t changes = engine_ ? engine_->tree().changes() : 0;
  const size_t generation = generation_;
  Report report;
  report.attempt({}, [&] {
    if (request.reopens || failure_ || !engine_ || std::ranges::any_of(request.paths, isConfig) || !engine_->resume())
      return openEngine(lock);
    request.rescans ? engine_->rescan() : engine_->refresh(request.paths, request.retries);
  });
  if (report.failed()) failure_ = report.messages()[0];
  if (failure_ || generation != generation_ || !isIdle() || changes != engine_->tree().changes()) {
    isSettled_ = false;
  } else if (isSettled_) {
    engine_->endBaking(false);
    engine_->release();
  }
}

void ResidentEngine::publish(Lock& lock) {
  publishAt_.reset();
  if (!engine_ || engine_->entryChanges().empty()) return;
  const EntryChanges changes = std::exchange(engine_->entryChanges(), {});
  lock.unlock();
  hooks_.published(changes);
  lock.lock();
}

void ResidentEngine::conclude(Lock& lock, bool isOverdue) {
  Report report;
  const bool idle = isIdle();
  if (!failure_) {
    report.addMessages(opening_);
    if (!report.attempt({}, [&] {
          idle ? engine_->commit() : engine_->flush();
          hooks_.summarise(*engine_, report);
        })) {
      failure_ = report.messages().back();
    }
  }
  if (failure_) (report = {}).add(*failure_);
  messages_ = report.messages();
  const bool isAtRest = idle || failure_;

  std::set<std::pair<std::string, std::string>> errors;
  for (const Message& message : messages_) {
    if (message.severity == Severity::Error) errors.emplace(message.file, message.code);
  }
  const bool hasNewErrors = !std::ranges::includes(announcedErrors_, errors);
  if ((hasNewErrors && !hasRetried_) || (!isAtRest && !isOverdue)) {
    isSettled_ = isAtRest;
    stepped_.notify_all();
    if (!concludeAt_) concludeAt_ = Clock::now() + kTimeToFinishSaving;
    return;
  }
  announcedErrors_ = std::move(errors);
  concludeAt_.reset();
  hasRetried_ = false;

  std::function<void(Report&)> finishBaking = [](Report&) {};
  if (!failure_) engine_->outcome() = {};
  const bool wasLarge = engine_ && idle && engine_->finishedJobs() >= kJobsOfLargeBuild;
  if (engine_ && idle) ignoringErrors([&] { finishBaking = engine_->endBaking(!hasSettledOnce_); });
  lock.unlock();
  finishBaking(report);
  finishBaking = nullptr;
  hooks_.settled(report);
  // Or else the allocator would tidy up millions of freed blocks in the middle of the next save.
  if (wasLarge) releaseFreedMemory();
  lock.lock();
  if (engine_ && idle) engine_->release();
  // Those who wait go on only now, so that they have heard of all that they can see.
  hasSettledOnce_ = true;
  isSettled_ = isAtRest;
  stepped_.notify_all();
}

void ResidentEngine::run(const std::function<void()>& started) {
  Lock lock(mutex_);
  openEngine(lock);
  // Nobody has the manifest yet, so the first build's entries are no news.
  for (Job* job : engine_->scheduler().all()) job->isQuiet = true;
  for (int i = 0; i < threads_ + kSpareWorkers; ++i) std::thread([this] { work(); }).detach();
  stepped_.notify_all();
  started();

  for (bool mayConclude = true;; mayConclude = false) {
    const bool isOverdue = concludeAt_ && Clock::now() >= *concludeAt_;
    if (isOverdue || requested_ > applied_) {
      if (isOverdue) concludeAt_.reset();
      hasRetried_ |= isOverdue;
      pending_.retries |= isOverdue;
      const size_t requested = requested_;
      apply(lock, std::exchange(pending_, {}));
      applied_ = requested;
      mayConclude |= isOverdue || !isSettled_;
      isSettled_ &= !isOverdue;
      stepped_.notify_all();
    }
    const bool waveEnded = engine_ && std::exchange(wavesEnded_, engine_->scheduler().wavesEnded()) != wavesEnded_;
    if (engine_ && !engine_->entryChanges().empty() && !publishAt_) publishAt_ = Clock::now() + kTimeToGather;
    const bool isAtRest = isIdle() || failure_;
    if (publishAt_ && (isAtRest || Clock::now() >= *publishAt_)) publish(lock);
    // The first build is told of as a whole.
    const bool isPartway = (waveEnded || isOverdue) && hasSettledOnce_;
    if (isAtRest ? mayConclude || waveEnded || !isSettled_ : isPartway) conclude(lock, isOverdue);

    const auto isStirred = [&] {
      return requested_ > applied_ || (failure_ && !isSettled_) ||
             (engine_ &&
              (engine_->scheduler().wavesEnded() != wavesEnded_ || (!publishAt_ && !engine_->entryChanges().empty())));
    };
    const Clock::time_point never = Clock::now() + 24h;
    stirred_.wait_until(lock, std::min(publishAt_.value_or(never), concludeAt_.value_or(never)), isStirred);
  }
}

void ResidentEngine::request(Request more) {
  Lock lock(mutex_);
  std::ranges::move(more.paths, std::back_inserter(pending_.paths));
  pending_.rescans |= more.rescans;
  pending_.reopens |= more.reopens;
  pending_.retries |= more.retries;
  const size_t ticket = ++requested_;
  stirred_.notify_one();
  stepped_.wait(lock, [&] { return applied_ >= ticket; });
}

void ResidentEngine::pollUnwatched() {
  if (const std::lock_guard lock(mutex_); !engine_ || failure_ || !engine_->tree().hasUnwatchedFolders()) return;
  request({});
}

void ResidentEngine::awaitAsset(const std::string& path) {
  Lock lock(mutex_);
  const auto jobOf = [&] { return engine_ && !failure_ ? engine_->scheduler().find(path) : nullptr; };
  stepped_.wait(lock, [&] { return generation_ > 0 && (engine_ || failure_); });
  stepped_.wait_for(lock, kPatienceForClaims,
                    [&] { return !jobOf() || !engine_->scheduler().hasJobsBefore(Step::Encode); });
  int wave = 0;
  for (size_t generation = 0; Job* job = jobOf(); stepped_.wait(lock)) {
    if (std::exchange(generation, generation_) != generation_) wave = engine_->scheduler().newWave();
    if (job->isRunning || job->wave >= wave) continue;
    engine_->scheduler().promote(*job, wave);
    stepped_.notify_all();
  }
}

void ResidentEngine::awaitSettled() {
  Lock lock(mutex_);
  stepped_.wait(lock, [&] { return isSettled_; });
}

void ResidentEngine::awaitListed(std::chrono::milliseconds patience) {
  Lock lock(mutex_);
  stepped_.wait_for(lock, patience, [&] { return isSettled_; });
  stepped_.wait(lock,
                [&] { return isSettled_ || (hasSettledOnce_ && engine_ && !engine_->scheduler().hasNewAssets()); });
}

void ResidentEngine::inspect(const std::function<void(Engine&)>& use) {
  Lock lock(mutex_);
  stepped_.wait(lock, [&] { return engine_ || failure_; });
  if (!engine_) throw Error(failure_->code, failure_->text, failure_->advice).in(failure_->file);
  use(*engine_);
}

std::vector<Message> ResidentEngine::messages() {
  const std::lock_guard lock(mutex_);
  return messages_;
}

}  // namespace smelt
