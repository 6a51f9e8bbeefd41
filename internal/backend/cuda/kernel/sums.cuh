// Sums across threads and blocks, in a fixed order. Every thread of a block must call these.
#pragma once
#include "cells.cuh"

extern __shared__ Four slots[];

// slot is a thread's own cells for one quantity.
INLINE Four& slot(int quantity) { return slots[quantity * Threads + thread()]; }

INLINE Four addLanes(int quantity) {
  Four sum = {};
  for (int y = 0; y < blockDim.y; y++) sum += slots[quantity * Threads + y * blockDim.x + threadIdx.x];
  return sum;
}

// sumOfLanes returns the sum to the first lane. It takes the first slot.
INLINE Four sumOfLanes(const Four& x) {
  slot(0) = x;
  __syncthreads();
  Four sum = threadIdx.y == 0 ? addLanes(0) : x;
  __syncthreads();
  return sum;
}

// acrossBlock combines a value from each thread, and returns the result to all. It takes the first slot.
template <class Combine>
INLINE float acrossBlock(float x, Combine combine) {
  constexpr int Warp = 32;
  float* cells = (float*)slots;
  int threads = blockDim.x * blockDim.y;
  cells[thread()] = x;
  __syncthreads();
  if (thread() < Warp) {
    for (int i = thread() + Warp; i < threads; i += Warp) x = combine(x, cells[i]);
    cells[thread()] = x;
  }
  __syncthreads();
  x = cells[0];
  for (int i = 1; i < Warp; i++) x = combine(x, cells[i]);
  __syncthreads();
  return x;
}

INLINE float sumOfBlock(float x) { return acrossBlock(x, [](float a, float b) { return a + b; }); }

// share writes the block's sums of what its threads have put in their slots.
INLINE void share(float* shares, int quantities, int cols) {
  __syncthreads();
  for (int q = threadIdx.y; q < quantities && column() < cols; q += blockDim.y) {
    store(floats(shares, cols), blockIdx.x * quantities + q, column(), addLanes(q));
  }
}

// lanesPart returns this lane's part of the total of one quantity's shares.
INLINE Four lanesPart(float* shares, int blocks, int quantities, int q, int cols) {
  Four sum = {};
#pragma unroll 4
  for (int block = threadIdx.y; block < blocks && column() < cols; block += blockDim.y) {
    sum += load(floats(shares, cols), block * quantities + q, column());
  }
  return sum;
}

INLINE void run(const Totals& a) {
  int q = blockIdx.x;
  if (q == a.quantities) {
    if (blockIdx.y > 0) return;
    float sum = 0;
    for (int i = thread(); i < a.termCount; i += Threads) sum += a.terms[i];
    sum = sumOfBlock(sum);
    if (thread() < RowAlign) a.scalar[thread()] = thread() == 0 ? a.scale * sum : 0;
    return;
  }
  Four sum = sumOfLanes(lanesPart(a.shares, a.blocks, a.quantities, q, a.cols));
  if (threadIdx.y > 0 || column() >= a.cols) return;
  if (q == 0 && a.bias) {
    store(floats(a.bias, a.cols), 0, column(), sum);
  } else if (q == 1 && a.weight) {
    Four inverse = load(floats(a.affine, a.cols), AffineInverseDeviation, column());
    FOUR(i) sum[i] *= inverse[i];
    store(floats(a.weight, a.cols), 0, column(), sum);
  } else if (q >= 2) {
    store(a.table, q - 2, column(), sum);
  }
}
