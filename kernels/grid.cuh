// How work is spread over threads.
#pragma once

#include "kernels/kernels.h"

namespace repro {

__device__ inline Index first_index() { return static_cast<Index>(blockIdx.x) * kThreads + threadIdx.x; }
__device__ inline Index grid_size() { return static_cast<Index>(gridDim.x) * kThreads; }

__device__ inline bool all_aligned() { return true; }
template <class... Rest>
__device__ bool all_aligned(const float* first, Rest... rest) {
  return reinterpret_cast<unsigned long long>(first) % sizeof(float4) == 0 && all_aligned(rest...);
}

template <class Operation, class... Quads>
__device__ float4 map_quad(Operation operation, Index i, Quads... in) {
  return make_float4(operation(i, in.x...), operation(i + 1, in.y...), operation(i + 2, in.z...),
                     operation(i + 3, in.w...));
}

// out[i] = operation(i, in[i]...), 16 bytes at a time where every pointer allows it. `out` may be one of the inputs.
template <class Operation, class... Inputs>
__device__ void map_elements(float* out, Index size, Operation operation, Inputs... in) {
  const Index quads = all_aligned(out, in...) ? size / 4 : 0;
  for (Index quad = first_index(); quad < quads; quad += grid_size()) {
    reinterpret_cast<float4*>(out)[quad] = map_quad(operation, 4 * quad, reinterpret_cast<const float4*>(in)[quad]...);
  }
  for (Index i = 4 * quads + first_index(); i < size; i += grid_size()) out[i] = operation(i, in[i]...);
}

// Combines one value of each thread in a fixed order, and gives every thread the result.
template <class Combine>
__device__ float block_reduce(float value, Combine combine) {
  __shared__ float partial[kThreads];
  partial[threadIdx.x] = value;
  for (unsigned half = kThreads / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) partial[threadIdx.x] = combine(partial[threadIdx.x], partial[threadIdx.x + half]);
  }
  __syncthreads();
  const float result = partial[0];
  __syncthreads();  // the next reduction overwrites it
  return result;
}

// The sum of term(0) to term(count - 1). Every thread of the block must call it.
template <class Term>
__device__ float block_sum(Index count, Term term) {
  float sum = 0;
  for (Index i = threadIdx.x; i < count; i += kThreads) sum += term(i);
  return block_reduce(sum, [](float a, float b) { return a + b; });
}

}  // namespace repro
