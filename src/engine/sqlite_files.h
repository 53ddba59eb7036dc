#pragma once

namespace smelt {

/// The name of a virtual file system that has SQLite use smelt's own files, and so long paths, Node and memory. It has
/// no locks and never syncs, like the store.
const char* sqliteFileSystem();

}  // namespace smelt
