// Float64 reference of conv2d: the direct sums, with no im2col.
#pragma once

#include "repro/reference/layers.h"

namespace repro {

struct ConvShape {
  long long batch, in_channels, out_channels, height, width, kernel_h, kernel_w, stride_h, stride_w, pad_h, pad_w;

  long long out_h() const { return (height + 2 * pad_h - kernel_h) / stride_h + 1; }
  long long out_w() const { return (width + 2 * pad_w - kernel_w) / stride_w + 1; }
  long long positions() const { return out_h() * out_w(); }
  long long taps() const { return in_channels * kernel_h * kernel_w; }
  long long sample_in() const { return in_channels * height * width; }
  long long sample_out() const { return out_channels * positions(); }

  // The element of one input sample under a tap of the kernel at an output position, or -1 in the padding.
  long long pixel(long long tap, long long position) const {
    const long long y = position / out_w() * stride_h - pad_h + tap / kernel_w % kernel_h;
    const long long x = position % out_w() * stride_w - pad_w + tap % kernel_w;
    return y < 0 || y >= height || x < 0 || x >= width ? -1 : (tap / kernel_w / kernel_h * height + y) * width + x;
  }
};

namespace reference {

// An empty bias means none.
inline Tensor conv2d(const ConvShape& shape, const Tensor& x, const LayerData& layer, double rounding) {
  const auto element = [=](long long i) {
    const long long sample = i / shape.sample_out(), channel = i / shape.positions() % shape.out_channels;
    Sum sum;
    for (long long tap = 0; tap < shape.taps(); ++tap) {
      const long long pixel = shape.pixel(tap, i % shape.positions());
      if (pixel >= 0) sum.add(x.at(sample * shape.sample_in() + pixel), layer.weight.at(channel * shape.taps() + tap));
    }
    if (layer.bias.size != 0) sum.add(layer.bias.at(channel));
    return sum.total(rounding);
  };
  return {static_cast<size_t>(shape.batch * shape.sample_out()), element, 8 * static_cast<size_t>(shape.taps())};
}

inline Gradients conv2d_backward(const ConvShape& shape, const Tensor& x, const LayerData& layer, const Tensor& grad,
                                 double rounding) {
  const long long area = shape.kernel_h * shape.kernel_w;
  const auto of_input = [=](long long i) {
    const long long sample = i / shape.sample_in(), channel = i / shape.width / shape.height % shape.in_channels;
    Sum sum;
    for (long long tap = 0; tap < area; ++tap) {
      const long long y = i / shape.width % shape.height + shape.pad_h - tap / shape.kernel_w;
      const long long column = i % shape.width + shape.pad_w - tap % shape.kernel_w;
      if (y < 0 || y % shape.stride_h != 0 || y / shape.stride_h >= shape.out_h()) continue;
      if (column < 0 || column % shape.stride_w != 0 || column / shape.stride_w >= shape.out_w()) continue;
      const long long first =
          sample * shape.sample_out() + y / shape.stride_h * shape.out_w() + column / shape.stride_w;
      for (long long out = 0; out < shape.out_channels; ++out) {
        sum.add(grad.at(first + out * shape.positions()), layer.weight.at(out * shape.taps() + channel * area + tap));
      }
    }
    return sum.total(rounding);
  };
  const auto of_weight = [=](long long i) {
    Sum sum;
    for (long long sample = 0; sample < shape.batch; ++sample) {
      const long long first = sample * shape.sample_out() + i / shape.taps() * shape.positions();
      for (long long position = 0; position < shape.positions(); ++position) {
        const long long pixel = shape.pixel(i % shape.taps(), position);
        if (pixel >= 0) sum.add(grad.at(first + position), x.at(sample * shape.sample_in() + pixel));
      }
    }
    return sum.total(rounding);
  };
  return {{x.size, of_input, 8 * static_cast<size_t>(area * shape.out_channels)},
          {layer.weight.size, of_weight, 8 * static_cast<size_t>(shape.batch * shape.positions())},
          channel_sum(grad, shape.out_channels, shape.positions())};
}

}  // namespace reference
}  // namespace repro
