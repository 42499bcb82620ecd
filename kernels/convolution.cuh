// `columns` is (channels x kernel_h x kernel_w) x (out_h x out_w).
#pragma once

#include "kernels/grid.cuh"

namespace repro {

extern "C" __global__ void im2col(float* columns, const float* image, Window window) {
  const Index positions = static_cast<Index>(window.out_h) * window.out_w;
  const Index taps = static_cast<Index>(window.kernel_h) * window.kernel_w;
  map_elements(columns, window.channels * taps * positions, [=](Index i) {
    const Index position = i % positions, tap = i / positions % taps, channel = i / positions / taps;
    const Index y = position / window.out_w * window.stride_h - window.pad_h + tap / window.kernel_w;
    const Index x = position % window.out_w * window.stride_w - window.pad_w + tap % window.kernel_w;
    const bool inside = y >= 0 && y < window.height && x >= 0 && x < window.width;
    return inside ? image[(channel * window.height + y) * window.width + x] : 0.0F;
  });
}

// Each pixel gathers its own terms, so there are no atomics and the order of the sum is fixed.
extern "C" __global__ void col2im(float* image, const float* columns, Window window) {
  const Index pixels = static_cast<Index>(window.height) * window.width;
  map_elements(image, window.channels * pixels, [=](Index i) {
    const Index channel = i / pixels;
    const Index y = i % pixels / window.width + window.pad_h, x = i % window.width + window.pad_w;
    float sum = 0;
    for (Index ky = y % window.stride_h; ky < window.kernel_h && ky <= y; ky += window.stride_h) {
      for (Index kx = x % window.stride_w; kx < window.kernel_w && kx <= x; kx += window.stride_w) {
        const Index out_y = (y - ky) / window.stride_h, out_x = (x - kx) / window.stride_w;
        const Index row = (channel * window.kernel_h + ky) * window.kernel_w + kx;
        if (out_y < window.out_h && out_x < window.out_w)
          sum += columns[(row * window.out_h + out_y) * window.out_w + out_x];
      }
    }
    return sum;
  });
}

}  // namespace repro
