#include "server/running_servers.h"

#include <charconv>

#include <fmt/core.h>
#include "platform/open_folder.h"

namespace smelt::server {
namespace {

constexpr std::string_view kPortSuffix = ".port";

std::string folderPrefixOf(const Project& project) { return sha256(asBytes(project.root.text())).hex(8); }

}  // namespace

Path freeServingFolder(const Project& project, const std::string& profile) {
  for (int slot = 0;; ++slot) {
    Path folder = project.cache / "serve" /
                  fmt::format("{}{}-{}", folderPrefixOf(project), sha256(asBytes(profile)).hex(8), slot);
    if (isLocked(folder)) continue;
    ignoringErrors([&] { removeFile(folder.text() + std::string(kPortSuffix)); });
    return folder;
  }
}

void announcePort(const Project& served, int port) {
  const Path file = served.output.text() + std::string(kPortSuffix);
  if (!stampOf(file) && isFolder(served.output)) writeFile(file, asBytes(std::to_string(port)));
}

std::vector<int> portsOfServers(const Project& project) {
  std::vector<int> ports;
  const Path folder = project.cache / "serve";
  for (const FolderEntry& entry : listFolder(folder)) {
    if (!entry.name.starts_with(folderPrefixOf(project)) || !entry.name.ends_with(kPortSuffix)) continue;
    if (!isLocked(Path(folder / entry.name).withExtension())) continue;
    const std::string text(asText(readFile(folder / entry.name)));
    uint16_t port = 0;
    if (std::from_chars(text.data(), text.data() + text.size(), port).ec == std::errc()) ports.push_back(port);
  }
  return ports;
}

}  // namespace smelt::server
