// args.go says what each kernel computes. They use no warp instructions and no
// atomics, so that the simulator under ../testdata can run this same source.
#include "adam.cuh"
#include "gather.cuh"
#include "loss.cuh"
#include "norm.cuh"
#include "pointwise.cuh"
#include "transfer.cuh"

#define DEFINE_KERNEL(Name) \
  extern "C" __global__ void __launch_bounds__(Threads, 2) run##Name(const Name args) { run(args); }
EACH_KERNEL(DEFINE_KERNEL)
