#pragma once

#ifndef NOMINMAX
#define NOMINMAX
#endif
#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include <memory>
#include <string>

#include "platform/path.h"

/// Between smelt's text and paths, and those of Windows.
namespace smelt::windows {

std::wstring toWide(std::string_view text);
std::string toNarrow(std::wstring_view text);

/// The absolute "\\?\" form, which has no limit on its length. Empty if Windows forbids a name in the path.
std::wstring nativePath(const Path& path);

/// The errno value for GetLastError.
int lastFailure();

struct HandleCloser {
  void operator()(HANDLE handle) const { CloseHandle(handle); }
};
using Handle = std::unique_ptr<void, HandleCloser>;

/// CreateFileW, for files and folders, that leaves others free to read, write, rename and remove. Null if it fails.
Handle openHandle(const std::wstring& native, DWORD access, DWORD disposition = OPEN_EXISTING, DWORD flags = 0);

/// The path, free of links, by which a handle's file is known. Empty if it has none.
Path pathOfHandle(HANDLE handle);

/// Ends the wait for file events, for good.
void cancelWatch();

/// For the many functions that fill a buffer, and return the size that they need if it is too small.
template <class Fill>
std::wstring filledText(Fill fill) {
  std::wstring text(MAX_PATH, 0);
  DWORD size = 0;
  while ((size = fill(text.data(), static_cast<DWORD>(text.size()))) >= text.size()) text.resize(2 * size);
  text.resize(size);
  return text;
}

}  // namespace smelt::windows
