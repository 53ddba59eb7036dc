#pragma once

#include <string>

#include <nlohmann/json.hpp>

#include "platform/bytes.h"

/// WebAssembly has no system of its own. It calls the functions of web/host, which Node runs.
namespace smelt::node {

struct HostReply {
  nlohmann::json value;
  Bytes bytes;
  int failure = 0;  // an errno value
};

/// Waits for the function to end. It may read `data` and write to it.
HostReply callHost(const char* function, const std::vector<nlohmann::json>& arguments = {}, ByteView data = {});

}  // namespace smelt::node
