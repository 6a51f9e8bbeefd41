// What CUDA gives a kernel, on one CPU thread. Each thread of a block is a coroutine that yields at a barrier.
#pragma once
#include <setjmp.h>
#include <ucontext.h>

#define __global__
#define __shared__
#define __forceinline__ inline
#define __launch_bounds__(...)

constexpr int SharedBytes = 101376;

struct alignas(8) uint2 { unsigned x, y; };
struct alignas(16) uint4 { unsigned x, y, z, w; };
struct alignas(16) float4 { float x, y, z, w; };
inline uint2 threadIdx, blockIdx, blockDim, gridDim;

inline int min(int a, int b) { return a < b ? a : b; }
inline int max(int a, int b) { return a > b ? a : b; }
inline float __uint_as_float(unsigned bits) { return __builtin_bit_cast(float, bits); }
inline unsigned __float_as_uint(float x) { return __builtin_bit_cast(unsigned, x); }

struct Coroutine {
  jmp_buf place;
  bool started, finished;
  char stack[1 << 15];
};

inline Coroutine coroutines[1024], *current;
inline jmp_buf scheduler;
inline const std::function<void()>* blockBody;

inline void __syncthreads() {
  if (!_setjmp(current->place)) _longjmp(scheduler, 1);
}

inline void serve() {
  for (;; __syncthreads()) (*blockBody)(), current->finished = true;
}

// ucontext only starts a coroutine, since its switches are system calls.
__attribute__((noinline)) inline void resume(Coroutine& c) {
  current = &c;
  if (_setjmp(scheduler)) return;
  if (c.started) _longjmp(c.place, 1);
  ucontext_t context;
  getcontext(&context);
  context.uc_stack = {c.stack, 0, sizeof c.stack}, c.started = true;
  makecontext(&context, serve, 0);
  setcontext(&context);
}

inline void runBlock(const std::function<void()>& body) {
  unsigned threads = blockDim.x * blockDim.y;
  blockBody = &body;
  for (unsigned t = 0; t < threads; t++) coroutines[t].finished = false;
  for (unsigned finished = 0, round = blockIdx.x; finished < threads; round++) {
    for (unsigned i = 0; i < threads; i++) {
      unsigned t = round % 2 ? threads - 1 - i : i;  // both ways, so that a missing barrier shows
      threadIdx = {t % blockDim.x, t / blockDim.x};
      resume(coroutines[t]);
      finished += coroutines[t].finished;
    }
    if (finished && finished < threads) abort();  // some threads wait at a barrier that others never reach
  }
}
