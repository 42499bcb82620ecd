#pragma once

#include <optional>
#include <string>
#include <vector>

#include "src/base/child.h"

namespace suite {

// The command line of `run`, as typed.
struct Request {
  std::vector<std::string> cases, toolkits, drivers, env, set, headrooms, devices;
  std::string holder, label, out, stop_file;
  std::optional<int> repeat;
  std::optional<bool> faults;
  bool force = false, check = false, require_gpu = false, quiet = false;
  ChildLimits limits;
};

}  // namespace suite
