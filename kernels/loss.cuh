#pragma once

// The label assert is the fault under test, so a release build keeps it. NVRTC has assert built in.
#undef NDEBUG
#ifndef __CUDACC_RTC__
#include <cassert>
#endif

#include "kernels/grid.cuh"

namespace repro {

extern "C" __global__ void log_softmax(float* out, const float* in, Index rows, Index columns) {
  for (Index row = blockIdx.x; row < rows; row += gridDim.x) {
    const float* logits = in + row * columns;
    float largest = logits[0];
    for (Index i = threadIdx.x; i < columns; i += kThreads) largest = fmaxf(largest, logits[i]);
    largest = block_reduce(largest, [](float a, float b) { return fmaxf(a, b); });
    const float log_sum = logf(block_sum(columns, [=](Index i) { return expf(logits[i] - largest); }));
    for (Index i = threadIdx.x; i < columns; i += kThreads) out[row * columns + i] = logits[i] - largest - log_sum;
  }
}

extern "C" __global__ void nll_loss(float* loss, const float* log_probabilities, const Index* labels, Index rows,
                                    Index columns) {
  if (blockIdx.x != 0 || rows == 0) return;
  const float sum = block_sum(rows, [=](Index row) {
    const Index label = labels[row];
    assert(label >= 0 && label < columns);
    return log_probabilities[row * columns + label];
  });
  if (threadIdx.x == 0) *loss = -sum / static_cast<float>(rows);
}

extern "C" __global__ void cross_entropy_backward(float* grad_logits, const float* log_probabilities,
                                                  const Index* labels, Index rows, Index columns) {
  for (Index i = first_index(); i < rows * columns; i += grid_size()) {
    const float target = labels[i / columns] == i % columns ? 1.0F : 0.0F;
    grad_logits[i] = (expf(log_probabilities[i]) - target) / static_cast<float>(rows);
  }
}

extern "C" __global__ void bce_log(float* out, const float* y, float epsilon, int negative, Index size) {
  map_elements(
      out, size, [=](Index, float p) { return logf((negative != 0 ? 1 - p : p) + epsilon); }, y);
}

extern "C" __global__ void bce_log_backward(float* grad_y, const float* grad_positive, const float* grad_negative,
                                            const float* y, float epsilon, Index size) {
  const auto gradient = [=](Index, float positive, float negative, float p) {
    return positive / (p + epsilon) - negative / (1 - p + epsilon);
  };
  map_elements(grad_y, size, gradient, grad_positive, grad_negative, y);
}

}  // namespace repro
