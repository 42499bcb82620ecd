// Float64 values that know how far a correct device result may lie from them.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>

namespace repro {

// The largest relative error of one rounding. Tensor cores may truncate to TF32, which doubles it.
constexpr double kFp32 = 1.0 / (1 << 24), kTf32 = 1.0 / (1 << 10), kFp16 = 1.0 / (1 << 11), kBf16 = 1.0 / (1 << 8);

struct Estimate {
  double value;
  double tolerance;
};

// A sum of products. Rounding errors add like a random walk, so the tolerance follows the root of the sum of squares:
// a worst-case bound would, over a long sum, let any result pass.
class Sum {
 public:
  void add(Estimate a, Estimate b = {1, 0}) {
    const double term = a.value * b.value;
    const double inherited = a.tolerance * std::fabs(b.value) + b.tolerance * std::fabs(a.value);
    value_ += term;
    squares_ += term * term;
    inherited_squares_ += inherited * inherited;
    terms_ += 1;
  }

  // `rounding` applies once to each operand or to the result, `accumulation` to every addition.
  Estimate total(double rounding, double accumulation = kFp32) const {
    const double relative = 8 * (rounding + accumulation * std::sqrt(terms_));
    return {value_, relative * (std::sqrt(squares_) + std::fabs(value_)) + std::sqrt(inherited_squares_)};
  }

 private:
  double value_ = 0, squares_ = 0, inherited_squares_ = 0, terms_ = 0;
};

// Elements are computed on demand, so a large tensor can be sampled without being stored.
struct Tensor {
  size_t size;
  std::function<Estimate(size_t)> at;
  size_t cost = 1;  // terms behind one element
};

inline uint64_t hashed(uint64_t seed, uint64_t index) {
  uint64_t x = (index + (seed << 40) + 1) * 0x9E3779B97F4A7C15ULL;
  for (int round = 0; round < 2; ++round) x = (x ^ (x >> 29)) * 0xBF58476D1CE4E5B9ULL;
  return x ^ (x >> 32);
}

// Odd multiples of scale / 2^bits, between -scale and scale. Up to 8 bits, every type holds them exactly.
inline Tensor test_data(size_t size, uint64_t seed, int bits, double scale = 1) {
  const auto steps = static_cast<double>(uint64_t{1} << bits);
  return {size, [=](size_t i) {
            return Estimate{scale * ((2 * static_cast<double>(hashed(seed, i) >> (64 - bits)) + 1) / steps - 1), 0};
          }};
}

}  // namespace repro
