#pragma once

#include <unistd.h>

#include <cstdlib>
#include <map>
#include <string>

namespace suite {

using Environment = std::map<std::string, std::string>;

// "" where it is not set.
inline std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

inline Environment inherited_environment() {
  Environment environment;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string assignment = *entry;
    const size_t equals = assignment.find('=');
    if (equals != std::string::npos) environment.emplace(assignment.substr(0, equals), assignment.substr(equals + 1));
  }
  return environment;
}

inline Environment overridden(const Environment& base, Environment overrides) {
  overrides.insert(base.begin(), base.end());
  return overrides;
}

}  // namespace suite
