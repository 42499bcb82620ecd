// One raw GEMM, column-major: c = alpha op(a) op(b) + beta c.
#pragma once

#include "repro/support/arrays.h"

namespace repro {

struct GemmArguments {
  bool transa, transb;
  int m, n, k, lda, ldb, ldc;
  float alpha = 1, beta = 0;
  int batch = 1;
  long long stride_a = 0, stride_b = 0, stride_c = 0;
  bool ex = false;  // cublasGemmEx for floats too
  bool half_compute = false;
  int algo = CUBLAS_GEMM_DEFAULT;
};

template <class T>
class Gemm {
 public:
  // `bits` of each input are significant, and `rounding` is that of the operands or the result.
  Gemm(Trial& trial, const GemmArguments& arguments, cudaDataType type, int bits, double rounding)
      : g_(arguments),
        type_(type),
        rounding_(rounding),
        a_values_(test_data(extent(g_.transa ? g_.k : g_.m, g_.transa ? g_.m : g_.k, g_.lda, g_.stride_a), 1, bits)),
        b_values_(test_data(extent(g_.transb ? g_.n : g_.k, g_.transb ? g_.k : g_.n, g_.ldb, g_.stride_b), 2, bits)),
        c_values_(test_data(extent(g_.m, g_.n, g_.ldc, g_.stride_c), 3, bits)),
        a_(upload<T>(trial, a_values_)),
        b_(upload<T>(trial, b_values_)),
        c_(upload<T>(trial, c_values_)) {}

  void call(Trial& trial, cublasHandle_t handle) const {
    const cublasOperation_t ta = g_.transa ? CUBLAS_OP_T : CUBLAS_OP_N, tb = g_.transb ? CUBLAS_OP_T : CUBLAS_OP_N;
    const __half halves[] = {__float2half(g_.alpha), __float2half(g_.beta)};
    const void* alpha = g_.half_compute ? static_cast<const void*>(&halves[0]) : &g_.alpha;
    const void* beta = g_.half_compute ? static_cast<const void*>(&halves[1]) : &g_.beta;
#if CUBLAS_VER_MAJOR >= 11
    const cublasComputeType_t compute = g_.half_compute ? CUBLAS_COMPUTE_16F : CUBLAS_COMPUTE_32F;
#else
    const cudaDataType compute = g_.half_compute ? CUDA_R_16F : CUDA_R_32F;
#endif
    const auto algo = static_cast<cublasGemmAlgo_t>(g_.algo);
    const bool ex = g_.ex || type_ != CUDA_R_32F;
    auto *a = static_cast<float*>(a_), *b = static_cast<float*>(b_), *c = static_cast<float*>(c_);
    if (ex && g_.batch > 1) {
      REPRO_STEP(trial, cublasGemmStridedBatchedEx, handle, ta, tb, g_.m, g_.n, g_.k, alpha, a_, type_, g_.lda,
                 g_.stride_a, b_, type_, g_.ldb, g_.stride_b, beta, c_, type_, g_.ldc, g_.stride_c, g_.batch, compute,
                 algo);
    } else if (ex) {
      REPRO_STEP(trial, cublasGemmEx, handle, ta, tb, g_.m, g_.n, g_.k, alpha, a_, type_, g_.lda, b_, type_, g_.ldb,
                 beta, c_, type_, g_.ldc, compute, algo);
    } else if (g_.batch > 1) {
      REPRO_STEP(trial, cublasSgemmStridedBatched, handle, ta, tb, g_.m, g_.n, g_.k, &g_.alpha, a, g_.lda, g_.stride_a,
                 b, g_.ldb, g_.stride_b, &g_.beta, c, g_.ldc, g_.stride_c, g_.batch);
    } else {
      REPRO_STEP(trial, cublasSgemm, handle, ta, tb, g_.m, g_.n, g_.k, &g_.alpha, a, g_.lda, b, g_.ldb, &g_.beta, c,
                 g_.ldc);
    }
  }

  // What lies between the columns and between the matrices of c must be as it was.
  void check_result(Trial& trial, const char* name) const {
    const auto element = [this](long long i) {
      const long long matrix = g_.batch > 1 ? i / std::max(g_.stride_c, 1LL) : 0, within = i - matrix * g_.stride_c;
      const long long row = within % std::max(g_.ldc, 1), column = within / std::max(g_.ldc, 1);
      if (row >= g_.m || column >= g_.n || matrix >= g_.batch) return c_values_.at(i);
      Sum sum;
      for (long long k = 0; k < g_.k; ++k) {
        const Estimate a = a_values_.at(matrix * g_.stride_a + (g_.transa ? k + row * g_.lda : row + k * g_.lda));
        const Estimate b = b_values_.at(matrix * g_.stride_b + (g_.transb ? column + k * g_.ldb : k + column * g_.ldb));
        sum.add({g_.alpha * a.value, 0}, b);
      }
      sum.add({g_.beta, 0}, c_values_.at(i));
      const Estimate total = sum.total(rounding_, g_.half_compute ? kFp16 : kFp32);
      return Estimate{total.value, total.tolerance + (type_ == CUDA_R_16F ? 6e-8 : 0)};  // the smallest fp16
    };
    check(trial, name, static_cast<const T*>(c_), {c_values_.size, element, static_cast<size_t>(g_.k)});
  }

 private:
  // Room for the matrices even where a leading dimension is too small, which is for cuBLAS to refuse.
  size_t extent(int rows, int columns, int leading, long long stride) const {
    return static_cast<size_t>(stride * (g_.batch - 1) + static_cast<long long>(std::max(rows, leading)) * columns);
  }

  GemmArguments g_;
  cudaDataType type_;
  double rounding_;
  Tensor a_values_, b_values_, c_values_;
  void *a_, *b_, *c_;
};

}  // namespace repro
