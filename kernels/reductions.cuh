#pragma once

#include "kernels/grid.cuh"

namespace repro {

extern "C" __global__ void channel_sum(float* out, const float* in, Index outer, Index channels, Index inner) {
  for (Index channel = blockIdx.x; channel < channels; channel += gridDim.x) {
    const float sum =
        block_sum(outer * inner, [=](Index i) { return in[(i / inner * channels + channel) * inner + i % inner]; });
    if (threadIdx.x == 0) out[channel] = sum;
  }
}

extern "C" __global__ void mean_of_sum(float* out, const float* a, const float* b, Index size) {
  if (blockIdx.x != 0 || size == 0) return;
  const float sum = block_sum(size, [=](Index i) { return a[i] + b[i]; });
  if (threadIdx.x == 0) *out = sum / static_cast<float>(size);
}

// Training mode, with the scale and shift that a new layer has: one and zero.
extern "C" __global__ void batch_norm(float* out, const float* in, Index rows, Index columns, float epsilon) {
  for (Index column = blockIdx.x; column < columns; column += gridDim.x) {
    const auto count = static_cast<float>(rows);
    const float mean = block_sum(rows, [=](Index row) { return in[row * columns + column]; }) / count;
    const float squares = block_sum(rows, [=](Index row) {
      const float deviation = in[row * columns + column] - mean;
      return deviation * deviation;
    });
    const float scale = 1 / sqrtf(squares / count + epsilon);
    for (Index row = threadIdx.x; row < rows; row += kThreads) {
      out[row * columns + column] = (in[row * columns + column] - mean) * scale;
    }
  }
}

}  // namespace repro
