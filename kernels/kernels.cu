// All device code as one unit. It needs no toolkit header, so that NVRTC 10.1 can compile it for old drivers.
#include "kernels/convolution.cuh"
#include "kernels/elementwise.cuh"
#include "kernels/loss.cuh"
#include "kernels/reductions.cuh"
