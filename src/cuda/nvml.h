#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace suite {

// NVML, opened at run time and declared here, because pip toolkits have no nvml.h.
class Nvml {
 public:
  Nvml();

  // These take "GPU-..." or "MIG-...": NVML need not number devices as CUDA does.
  std::optional<std::uint64_t> used_memory(const std::string& uuid) const;
  bool drives_display(const std::string& uuid) const;
  std::optional<std::string> kernel_driver() const;

 private:
  template <class... Arguments>
  bool call(const char* name, Arguments... arguments) const;
  void* device(const std::string& uuid) const;

  void* library_;
};

}  // namespace suite
