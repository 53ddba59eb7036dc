#include "platform/windows/system.h"

#include <algorithm>
#include <cerrno>

#include "platform/disk.h"

namespace smelt::windows {

std::wstring toWide(std::string_view text) {
  std::wstring wide(text.size(), 0);
  const int size = static_cast<int>(text.size());
  wide.resize(MultiByteToWideChar(CP_UTF8, 0, text.data(), size, wide.data(), size));
  return wide;
}

std::string toNarrow(std::wstring_view text) {
  std::string narrow(3 * text.size(), 0);
  const int size = static_cast<int>(text.size());
  narrow.resize(WideCharToMultiByte(CP_UTF8, 0, text.data(), size, narrow.data(), 3 * size, nullptr, nullptr));
  return narrow;
}

// Windows would take "nul.png" for a device and drop a final dot, so the path is made absolute and normal here.
std::wstring nativePath(const Path& path) {
  if (path.empty()) return {};
  const Path whole = systemDisk().absolute(path).normal();
  // After a colon comes the name of a hidden stream.
  const auto isForbidden = [](unsigned char c) {
    return c < ' ' || std::string_view("<>:\"|?*").find(c) != std::string::npos;
  };
  if (std::ranges::any_of(whole.withoutRoot().text(), isForbidden)) return {};
  std::string text = whole.text();
  if (text.ends_with('/') && !whole.withoutRoot().empty()) text.pop_back();
  text = text.starts_with("//") ? "//?/UNC" + text.substr(1) : "//?/" + text;
  std::ranges::replace(text, '/', '\\');
  return toWide(text);
}

int lastFailure() {
  switch (GetLastError()) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
    case ERROR_INVALID_DRIVE:
    case ERROR_NOT_READY:
    case ERROR_BAD_NETPATH:
    case ERROR_BAD_NET_NAME:
    case ERROR_DELETE_PENDING: return ENOENT;
    case ERROR_DIRECTORY: return ENOTDIR;
    case ERROR_INVALID_NAME:
    case ERROR_BAD_PATHNAME: return EILSEQ;
    case ERROR_FILENAME_EXCED_RANGE: return ENAMETOOLONG;
    case ERROR_FILE_EXISTS:
    case ERROR_ALREADY_EXISTS: return EEXIST;
    case ERROR_ACCESS_DENIED: return EACCES;
    case ERROR_WRITE_PROTECT: return EROFS;
    case ERROR_SHARING_VIOLATION:
    case ERROR_USER_MAPPED_FILE:
    case ERROR_LOCK_VIOLATION: return EBUSY;
    case ERROR_DISK_FULL:
    case ERROR_HANDLE_DISK_FULL: return ENOSPC;
    case ERROR_DIR_NOT_EMPTY: return ENOTEMPTY;
    case ERROR_NOT_SAME_DEVICE: return EXDEV;
    case ERROR_CANT_RESOLVE_FILENAME: return ELOOP;
    default: return EIO;
  }
}

Handle openHandle(const std::wstring& native, DWORD access, DWORD disposition, DWORD flags) {
  if (native.empty()) {
    SetLastError(ERROR_INVALID_NAME);
    return nullptr;
  }
  HANDLE handle = CreateFileW(native.c_str(), access, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, nullptr,
                              disposition, flags | FILE_FLAG_BACKUP_SEMANTICS, nullptr);
  return Handle(handle == INVALID_HANDLE_VALUE ? nullptr : handle);
}

Path pathOfHandle(HANDLE handle) {
  return toNarrow(
      filledText([&](wchar_t* text, DWORD size) { return GetFinalPathNameByHandleW(handle, text, size, 0); }));
}

}  // namespace smelt::windows
