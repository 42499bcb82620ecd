// Float64 references of the dense layers and the cross-entropy loss. `rounding` is that of the device's products.
#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "repro/reference/estimate.h"

namespace repro {
namespace reference {

// Computes every element once, for a tensor that later layers read many times.
inline Tensor stored(const Tensor& tensor) {
  auto values = std::make_shared<std::vector<Estimate>>(tensor.size);
  for (size_t i = 0; i < tensor.size; ++i) (*values)[i] = tensor.at(i);
  return {tensor.size, [values](size_t i) { return (*values)[i]; }};
}

inline Tensor constant(size_t size, double value) {
  return {size, [=](size_t) { return Estimate{value, 0}; }};
}

// Data for a layer that feeds a ReLU. Each product is a whole number of units and the bias is an odd number of half
// units, all exact even in TF32. So no ReLU input is zero or can be rounded across it, which would flip a gradient.
struct LayerData {
  LayerData(size_t outputs, size_t fan_in, uint64_t seed) {
    const double scale = std::exp2(-std::floor(std::log2(static_cast<double>(fan_in)) / 2));
    weight = test_data(outputs * fan_in, seed, 4, scale);
    bias = test_data(outputs, seed + 1, 9, scale);
  }
  static Tensor input(size_t size) { return test_data(size, 1, 4); }
  Tensor weight, bias;
};

inline Tensor transposed(const Tensor& matrix, size_t columns) {
  const size_t rows = matrix.size / columns;
  return {matrix.size, [=](size_t i) { return matrix.at(i % rows * columns + i / rows); }, matrix.cost};
}

// Row-major a (rows x depth) times b (depth x columns), plus a bias for each column unless that is empty.
inline Tensor matmul(const Tensor& a, const Tensor& b, size_t depth, double rounding, const Tensor& bias = {}) {
  const size_t columns = b.size / depth;
  const auto element = [=](size_t i) {
    Sum sum;
    for (size_t k = 0; k < depth; ++k) sum.add(a.at(i / columns * depth + k), b.at(k * columns + i % columns));
    if (bias.size != 0) sum.add(bias.at(i % columns));
    return sum.total(rounding);
  };
  return {a.size / depth * columns, element, depth * std::max(a.cost, b.cost)};
}

inline Tensor channel_sum(const Tensor& in, size_t channels, size_t inner) {
  const size_t count = in.size / channels;
  const auto element = [=](size_t channel) {
    Sum sum;
    for (size_t i = 0; i < count; ++i) sum.add(in.at((i / inner * channels + channel) * inner + i % inner));
    return sum.total(kFp32);
  };
  return {channels, element, count * in.cost};
}

struct Gradients {
  Tensor input, weight, bias;
};

inline Tensor linear(const Tensor& x, const LayerData& layer, double rounding) {
  const size_t inputs = layer.weight.size / layer.bias.size;
  return matmul(x, transposed(layer.weight, inputs), inputs, rounding, layer.bias);
}

inline Gradients linear_backward(const Tensor& x, const LayerData& layer, const Tensor& grad, double rounding) {
  const size_t outputs = layer.bias.size;
  return {matmul(grad, layer.weight, outputs, rounding),
          matmul(transposed(grad, outputs), x, grad.size / outputs, rounding), channel_sum(grad, outputs, 1)};
}

inline Tensor relu(const Tensor& in) {
  const auto element = [=](size_t i) {
    const Estimate x = in.at(i);
    return Estimate{std::max(x.value, 0.0), x.value < -x.tolerance ? 0 : x.tolerance};
  };
  return {in.size, element, in.cost};
}

inline Tensor relu_backward(const Tensor& grad, const Tensor& out) {
  return {grad.size, [=](size_t i) { return out.at(i).value > 0 ? grad.at(i) : Estimate{0, 0}; }, grad.cost};
}

inline Tensor multiply(const Tensor& a, const Tensor& b) {
  const auto element = [=](size_t i) {
    Sum product;
    product.add(a.at(i), b.at(i));
    return product.total(0);
  };
  return {a.size, element, a.cost};
}

constexpr float kBatchNormEpsilon = 1e-5F;

inline Tensor batch_norm(const Tensor& in, size_t columns) {
  const size_t rows = in.size / columns;
  const auto count = static_cast<double>(rows);
  const Tensor sums = stored(channel_sum(in, columns, 1));
  const Tensor deviations = stored({in.size, [=](size_t i) {
                                      const Estimate x = in.at(i), sum = sums.at(i % columns);
                                      return Estimate{x.value - sum.value / count, x.tolerance + sum.tolerance / count};
                                    }});
  const Tensor squares = stored(channel_sum(multiply(deviations, deviations), columns, 1));
  return {in.size, [=](size_t i) {
            const Estimate deviation = deviations.at(i), sum = squares.at(i % columns);
            const double variance = sum.value / count + kBatchNormEpsilon,
                         value = deviation.value / std::sqrt(variance);
            return Estimate{
                value, deviation.tolerance / std::sqrt(variance) + std::fabs(value) * sum.tolerance / count / variance};
          }};
}

inline Tensor log_softmax(const Tensor& logits, size_t classes) {
  const Tensor log_sums =
      stored({logits.size / classes, [=](size_t row) {
                double sum = 0, tolerance = 0;
                for (size_t i = row * classes; i < (row + 1) * classes; ++i) {
                  sum += std::exp(logits.at(i).value);
                  tolerance = std::max(tolerance, logits.at(i).tolerance);
                }
                return Estimate{std::log(sum), tolerance + 32 * kFp32 * (1 + std::fabs(std::log(sum)))};
              }});
  return {logits.size, [=](size_t i) {
            const Estimate logit = logits.at(i), log_sum = log_sums.at(i / classes);
            return Estimate{logit.value - log_sum.value, logit.tolerance + log_sum.tolerance};
          }};
}

struct Loss {
  Tensor value, grad;
};

// The mean over the batch, and its gradient at the logits.
inline Loss cross_entropy(const Tensor& logits, const Tensor& labels) {
  const size_t classes = logits.size / labels.size;
  const double share = 1 / static_cast<double>(labels.size);
  const Tensor log_p = log_softmax(stored(logits), classes);
  const auto label = [=](size_t row) { return static_cast<size_t>(labels.at(row).value); };
  const Tensor picked = {labels.size, [=](size_t row) { return log_p.at(row * classes + label(row)); }};
  const Tensor grad = {
      logits.size, [=](size_t i) {
        const double p = std::exp(log_p.at(i).value), target = label(i / classes) == i % classes ? 1 : 0;
        return Estimate{share * (p - target), share * (p * log_p.at(i).tolerance + 8 * kFp32 * (p + target))};
      }};
  return {matmul(picked, constant(labels.size, -share), labels.size, kFp32), stored(grad)};
}

}  // namespace reference
}  // namespace repro
