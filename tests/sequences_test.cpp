// The calls that reach the device, against PyTorch's own order, transposes and leading dimensions (docs/cases.md).
#include "tests/support/program.h"

namespace test {
namespace {

using Sequences = SimTest;

const std::string kProducts = "cublas(Create|Sgemm|Sgemv|LtMatmul )";
const std::string kConv =
    "lateral-conv/no-fault --set levels=1 --set batch=1 --set in_channels=3 --set out_channels=5 --set height=4 --set "
    "width=4 ";

TEST_F(Sequences, TheMlpTrainsOnTwoThreadsWithAHandleEach) {
  measure("mlp-backward/control");
  EXPECT_THAT(take_calls(kProducts + "|MathMode|Workspace"),
              ElementsAre("main cublasCreate", "main cublasSgemm TN 500 64 44 ld 44 44 500 beta 1",
                          "main cublasSgemm TN 2 64 500 ld 500 500 2 beta 1", "other cublasCreate",
                          "other cublasSgemm NN 500 64 2 ld 500 2 500 beta 0",
                          "other cublasSgemm NT 500 2 64 ld 500 2 500 beta 0",
                          "other cublasSgemm NT 44 500 64 ld 44 500 44 beta 0"));
}

TEST_F(Sequences, Torch2GivesAWorkspaceAndAddsTheBiasInLt) {
  const Json record = measure("linear-forward/control --set pytorch=2.x").at(0);
  EXPECT_EQ(record["driver_module_loading"], "lazy");
  EXPECT_THAT(
      take_calls("cublas|cudaGetDevice$"),
      ElementsAre("main cudaGetDevice", "main cublasCreate", "main cublasSetStream", "main cublasSetWorkspace 8519680",
                  "main cublasSetMathMode 0", "main cublasLtMatmulAlgoGetHeuristic 1 workspace 1048576",
                  "main cublasLtMatmul TN 128 32 256 ld 256 256 128 beta 0 bias"));
}

TEST_F(Sequences, Torch2FollowsItsVariablesAndTheGpu) {
  set("compute_major", "9");
  measure("linear-forward/control --set pytorch=2.x --env DISABLE_ADDMM_CUDA_LT=1");
  EXPECT_THAT(take_calls("Workspace|cublasSgemm|cublasLt"),
              ElementsAre("main cublasSetWorkspace 33554432", HasSubstr("cublasSgemm TN")));
  measure("linear-forward/control --set pytorch=2.x --env CUBLAS_WORKSPACE_CONFIG=:4096:2:16:3");
  EXPECT_THAT(take_calls("Workspace"),
              ElementsAre("main cublasSetWorkspace " + std::to_string((4096 * 2 + 16 * 3) * 1024)));
  set("cublas_version", "110501");
  measure("linear-forward/control --set pytorch=2.x");
  EXPECT_THAT(take_calls("cublasSgemm|cublasLt"), ElementsAre(HasSubstr("cublasSgemm TN")));
}

TEST_F(Sequences, TheBceUsesTf32ExceptInGemv) {
  measure("weighted-bce/device-weights");
  const std::string gemv = "main cublasSgemv T 14 64 ld 14 beta 0",
                    gemm = "main cublasSgemm NN 14 1 64 ld 14 64 14 beta 0 tf32";
  const std::string back = "other cublasSgemm NT 14 64 1 ld 14 64 14 beta 0 tf32";
  EXPECT_THAT(take_calls(kProducts),
              ElementsAre("main cublasCreate", gemv, gemm, gemv, gemm, "other cublasCreate", back, back));
  set("cublas_version", "100201");
  measure("weighted-bce/device-weights");
  EXPECT_THAT(take_calls("MathMode|tf32"), IsEmpty());
}

TEST_F(Sequences, Torch1AddsAConvolutionsBiasWithProducts) {
  measure(kConv + "--set kernel=3 --set padding=1 --set bias=1");
  EXPECT_THAT(take_calls("cublasSgem"), ElementsAre("main cublasSgemm TN 16 5 1 ld 1 1 16 beta 0 tf32",
                                                    "main cublasSgemm NN 16 5 27 ld 16 27 16 beta 1 tf32",
                                                    "other cublasSgemm NT 16 27 5 ld 16 27 16 beta 0 tf32",
                                                    "other cublasSgemm TN 27 5 16 ld 16 16 27 beta 1 tf32",
                                                    "other cublasSgemv T 16 5 ld 16 beta 1"));
}

TEST_F(Sequences, Torch2CopiesTheBiasAndAPointwiseConvolutionNeedsNoColumns) {
  const Json record = measure(kConv + "--set bias=1 --set pytorch=2.x").at(0);
  EXPECT_THAT(take_calls("cublasSgem"), ElementsAre("main cublasSgemm NN 16 5 3 ld 16 3 16 beta 1",
                                                    "other cublasSgemm NT 16 3 5 ld 16 3 16 beta 0",
                                                    "other cublasSgemm TN 3 5 16 ld 16 16 3 beta 1"));
  EXPECT_THAT(field(record["steps"], "/detail"), testing::AllOf(Contains("broadcast_bias"), Not(Contains("im2col"))));
}

TEST_F(Sequences, ObservingAddsNoCallInsideThePattern) {
  measure("segmentation-backward/control");
  const Words calls = take_calls();
  const auto first = std::find(calls.begin(), calls.end(), "main cublasCreate");
  const auto last =
      std::find(calls.rbegin(), calls.rend(), "other cublasSgemm TN 27 16 1024 ld 1024 1024 27 beta 1 tf32").base();
  ASSERT_LT(first, last);
  EXPECT_THAT(Words(first, last), Each(testing::ContainsRegex("^(main|other) (cublas|launch|cudaGetDevice$)")));
}

TEST_F(Sequences, OnlyTrialsMakeContextsAndCreateMakesNoneOfItsOwn) {
  measure("create");
  EXPECT_THAT(take_calls(), ElementsAre("main init", "main cudaGetDeviceCount", "main init", "main cublasCreate",
                                        "main context gpu=0"));
}

}  // namespace
}  // namespace test
