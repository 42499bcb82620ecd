// Each command prints its answer and returns the exit status.
#pragma once

#include "src/trials/request.h"

namespace suite {

int list_command(const std::vector<std::string>& cases, bool json, bool names_only);
int toolkits_command(const std::vector<std::string>& paths, bool json);
int run_command(const Request& request);
int describe_command(const Request& request);
int summary_command(const std::vector<std::string>& files);

}  // namespace suite
