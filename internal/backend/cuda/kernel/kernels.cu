// args.go says what each kernel computes. They use no warp instructions and no
// atomics, so that the simulator under ../testdata can run this same source.
#include "adam.cuh"
#include "attention.cuh"
#include "gather.cuh"
#include "loss.cuh"
#include "max.cuh"
#include "norm.cuh"
#include "pointwise.cuh"
#include "transfer.cuh"

// Two blocks to a multiprocessor would make the backward gather spill registers.
template <class Args>
constexpr int BlocksAtOnce = 2;
template <>
constexpr int BlocksAtOnce<GatherBack> = 1;

#define DEFINE_KERNEL(Name) \
  extern "C" __global__ void __launch_bounds__(Threads, BlocksAtOnce<Name>) run##Name(const Name args) { run(args); }
EACH_KERNEL(DEFINE_KERNEL)
