// Memory pressure from plain device allocations.
#pragma once

#include <cuda_runtime.h>

#include <vector>

namespace repro {

constexpr size_t kMiB = size_t{1} << 20;
constexpr size_t kGranule = 2 * kMiB;  // device memory is handed out in pages of this size

struct Reading {
  cudaError_t status;
  size_t allocatable;    // what could really be allocated after filling
  size_t reported_free;  // what cudaMemGetInfo said of it
};

// Holds device memory in this process.
class Holder {
 public:
  virtual ~Holder() = default;

  // The request is set aside first and given back last, so it is one free block however the rest is divided.
  virtual Reading fill(size_t headroom) {
    Reading reading{cudaFree(nullptr), 0, 0};  // a failure to create the context is not a full device
    void* request = nullptr;
    if (reading.status == cudaSuccess && headroom >= kGranule)
      reading.status = cudaMalloc(&request, headroom / kGranule * kGranule);
    if (reading.status == cudaSuccess) take_all(held_, 512, reading.status);  // down to the gaps between our own arrays
    cudaFree(request);
    std::vector<void*> probes;
    if (reading.status == cudaSuccess) reading.allocatable = take_all(probes, kGranule, reading.status);
    for (void* block : probes) cudaFree(block);
    reading.reported_free = reported_free();
    return reading;
  }

  virtual void release() {
    if (!held_.empty()) free_at_release = reported_free();
    for (; !held_.empty(); held_.pop_back()) cudaFree(held_.back());
  }

  size_t free_at_release = 0;  // more than after filling means that other work gave memory back meanwhile

 private:
  static size_t reported_free() {
    size_t free = 0, total = 0;
    cudaMemGetInfo(&free, &total);
    return free;
  }

  static size_t take_all(std::vector<void*>& blocks, size_t smallest, cudaError_t& status) {
    size_t taken = 0;
    for (size_t size = 16384 * kMiB; size >= smallest; size /= 2) {
      for (void* block = nullptr; (status = cudaMalloc(&block, size)) == cudaSuccess; taken += size)
        blocks.push_back(block);
      if (status != cudaErrorMemoryAllocation) return taken;
    }
    cudaGetLastError();  // running out was the aim; the pattern must not see it as its own error
    status = cudaSuccess;
    return taken;
  }

  std::vector<void*> held_;
};

}  // namespace repro
