// Attention's weights: matrices of one column, with a row for each entry.
#pragma once
#include "sums.cuh"

INLINE float& ofEntry(float* column, long long entry) { return column[entry * RowAlign]; }

INLINE void setEntry(float* column, int entry, float value) {
  UNROLLED(k, RowAlign / 4) store(floats(column, RowAlign), entry, 4 * k, {{k ? 0 : value}});
}

INLINE void run(const Softmax& a) {
  int row = blockIdx.x * Threads + thread();
  if (row >= a.in.rows || a.in.start[row] == a.in.start[row + 1]) return;
  int first = a.in.start[row], end = a.in.start[row + 1];
  float top = ofEntry(a.scores, first);
  for (int e = first; e < end; e++) top = fmaxf(top, ofEntry(a.scores, e));
  auto term = [&](int e) { return a.in.coef[e] * expf(a.scale * (ofEntry(a.scores, e) - top)); };
  double total = 0;
  for (int e = first; e < end; e++) total += term(e);
  for (int e = first; e < end; e++) setEntry(a.weights, e, term(e) / (float)total);
}

INLINE void run(const SoftmaxBack& a) {
  int row = blockIdx.x * Threads + thread();
  if (row >= a.in.rows) return;
  int first = a.in.start[row], end = a.in.start[row + 1];
  double mean = 0;
  for (int e = first; e < end; e++) mean += ofEntry(a.weights, e) * ofEntry(a.grad, e);
  for (int e = first; e < end; e++) ofEntry(a.grad, e) = a.scale * ofEntry(a.weights, e) * (ofEntry(a.grad, e) - (float)mean);
}

INLINE void run(const Dots& a) {
  int entry = lane();
  float dot = 0, *parts = (float*)slots;
  for (int col = column(); col < a.cols && entry < a.in.entries; col += 4 * blockDim.x) {
    Four grad = load(a.grad, a.in.row[entry], col), x = load(a.x, a.in.index[entry], col);
    FOUR(i) dot += grad[i] * x[i];
  }
  parts[thread()] = dot;
  __syncthreads();
  if (threadIdx.x > 0 || entry >= a.in.entries) return;
  for (int x = 1; x < blockDim.x; x++) dot += parts[thread() + x];
  setEntry(a.dst, entry, a.add ? dot + ofEntry(a.dst, entry) : dot);
}
