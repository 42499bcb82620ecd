// Launches our own kernels: in the ordinary way under nvcc, and by name from an embedded image in the suite.
#pragma once

#include <algorithm>

#include "kernels/kernels.h"
#include "repro/support/trial.h"

#ifdef __CUDACC__
#include "kernels/kernels.cu"
#endif

#ifdef REPRO_SUITE
#define REPRO_KERNEL(name) \
  repro::Kernel<decltype(name)> { #name, nullptr }
#else
#define REPRO_KERNEL(name) \
  repro::Kernel<decltype(name)> { #name, reinterpret_cast < const void*>(name) }
#endif

#define REPRO_LAUNCH(trial, name, blocks, ...) REPRO_KERNEL(name).launch(trial, blocks, __VA_ARGS__)

namespace repro {

#ifdef REPRO_SUITE
void load_kernel_image(Trial& trial);
void launch_kernel(Trial& trial, const char* name, const void* address, unsigned blocks, void** arguments);
#else
inline void load_kernel_image(Trial& /*trial*/) {}
inline void launch_kernel(Trial& trial, const char* name, const void* address, unsigned blocks, void** arguments) {
  trial.step(
      "cudaLaunchKernel", [&] { return cudaLaunchKernel(address, blocks, kThreads, arguments, 0, nullptr); }, name);
}
#endif

template <class Signature>
struct Kernel;

// The arguments are converted to the kernel's own parameter types before their addresses are taken.
template <class... Parameters>
struct Kernel<void(Parameters...)> {
  const char* name;
  const void* address;

  // Every kernel strides over its grid, so the number of blocks may be capped.
  void launch(Trial& trial, Index blocks, Parameters... arguments) const {
    void* addresses[] = {static_cast<void*>(&arguments)...};
    launch_kernel(trial, name, address, static_cast<unsigned>(std::min<Index>(std::max<Index>(blocks, 1), 4096)),
                  addresses);
  }

  void launch_empty(Trial& trial) const { launch(trial, 1, Parameters{}...); }
};

inline Index blocks_for(Index threads) { return (threads + kThreads - 1) / kThreads; }
inline Index blocks_for_quads(Index elements) { return blocks_for((elements + 3) / 4); }

// A kernel's first launch takes device memory. That must happen before filling, or our failure would pass for cuBLAS's.
inline void load_kernels(Trial& trial) {
  load_kernel_image(trial);
#define REPRO_LAUNCH_EMPTY(name) REPRO_KERNEL(name).launch_empty(trial);
  REPRO_KERNELS(REPRO_LAUNCH_EMPTY)
#undef REPRO_LAUNCH_EMPTY
  REPRO_STEP(trial, cudaDeviceSynchronize, );
}

}  // namespace repro
