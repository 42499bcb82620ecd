// The places where a machine may have a toolkit.
#include <unistd.h>

#include "src/base/environment.h"
#include "src/base/text.h"
#include "src/toolkits/toolkit.h"

namespace suite {
namespace {

// The folder above the bin that holds the program.
fs::path prefix_of(const std::string& program, bool follow_links) {
  for (const fs::path folder : split(variable("PATH"), ':')) {
    std::error_code ignored;
    const fs::path file = folder / program;
    if (access(file.c_str(), X_OK) == 0)
      return (follow_links ? fs::canonical(file, ignored) : file).parent_path().parent_path();
  }
  return {};
}

fs::path cache_folder() {
  if (!variable("CUBLAS_REPRO_CACHE").empty()) return variable("CUBLAS_REPRO_CACHE");
  const std::string base = variable("XDG_CACHE_HOME");
  return (base.empty() ? fs::path(variable("HOME")) / ".cache" : fs::path(base)) / "cublas-repro";
}

}  // namespace

Installs discover_installs() {
  const fs::path home = variable("HOME");
  std::vector<fs::path> places = {variable("VIRTUAL_ENV"),
                                  variable("CONDA_PREFIX"),
                                  variable("CUDA_HOME"),
                                  variable("CUDA_PATH"),
                                  prefix_of("nvcc", true),
                                  "/usr/local/cuda",
                                  prefix_of("python3", false),
                                  ".venv",
                                  "venv",
                                  home / ".local"};
  const auto add = [&](const auto& more) { places.insert(places.end(), more.begin(), more.end()); };
  add(split(variable("LD_LIBRARY_PATH"), ':'));
  add(entries("/usr/local", "cuda-*"));
  add(entries("/opt", "cuda*"));
  places.insert(places.end(), {"/usr/local", "/usr"});
  add(entries(cache_folder() / "toolkits", "[a-z]*"));
  add(split(file_text(home / ".conda/environments.txt"), '\n'));

  Installs installs;
  for (const fs::path& place : places) installs.add(installs_at(place));
  return installs;
}

}  // namespace suite
