#include "src/cuda/nvml.h"

#include <dlfcn.h>

#include <array>

namespace suite {
namespace {

struct MemoryV1 {
  unsigned long long total, free, used;
};

struct MemoryV2 {
  unsigned version;
  unsigned long long total, reserved, free, used;
};

}  // namespace

template <class... Arguments>
bool Nvml::call(const char* name, Arguments... arguments) const {
  void* function = library_ == nullptr ? nullptr : dlsym(library_, name);
  return function != nullptr && reinterpret_cast<int (*)(Arguments...)>(function)(arguments...) == 0;
}

Nvml::Nvml() : library_(dlopen("libnvidia-ml.so.1", RTLD_NOW | RTLD_LOCAL)) {
  if (!call("nvmlInit_v2")) library_ = nullptr;
}

void* Nvml::device(const std::string& uuid) const {
  void* handle = nullptr;
  return call("nvmlDeviceGetHandleByUUID", uuid.c_str(), &handle) ? handle : nullptr;
}

std::optional<std::uint64_t> Nvml::used_memory(const std::string& uuid) const {
  void* handle = device(uuid);
  if (handle == nullptr) return std::nullopt;
  // The first version counts the driver's reserve as used. Taking that for other work errs on the safe side.
  MemoryV2 second{sizeof(MemoryV2) | 2U << 24, 0, 0, 0, 0};
  if (call("nvmlDeviceGetMemoryInfo_v2", handle, &second)) return second.used;
  MemoryV1 first{};
  if (call("nvmlDeviceGetMemoryInfo", handle, &first)) return first.used;
  return std::nullopt;
}

bool Nvml::drives_display(const std::string& uuid) const {
  void* handle = device(uuid);
  int active = 0;
  return handle != nullptr && call("nvmlDeviceGetDisplayActive", handle, &active) && active != 0;
}

std::optional<std::string> Nvml::kernel_driver() const {
  std::array<char, 80> version{};
  if (!call("nvmlSystemGetDriverVersion", version.data(), static_cast<unsigned>(version.size()))) return std::nullopt;
  return version.data();
}

}  // namespace suite
