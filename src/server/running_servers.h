#pragma once

#include <vector>

#include "config/project.h"

/// How other commands find the servers of a project. Each leaves its port beside the folder that it builds into, and
/// holds that folder's lock for as long as it runs.
namespace smelt::server {

/// A folder of the cache that no other server of the project is using.
Path freeServingFolder(const Project& project, const std::string& profile);

/// `served` has such a folder as its output.
void announcePort(const Project& served, int port);

/// On this machine's loopback address.
std::vector<int> portsOfServers(const Project& project);

}  // namespace smelt::server
