#pragma once
#include "sums.cuh"

INLINE float labelWeight(const RowLosses& a, int row, int col) { return a.weights.data ? loadCell(a.weights, row, col) : 1; }

INLINE float crossEntropy(const RowLosses& a, int row) {
  float label = loadCell(a.labels, row, 0), top = loadCell(a.outputs, row, 0), total = 0;
  auto logit = [&](int col) { return loadCell(a.outputs, row, col); };
  for (int col = thread(); col < a.cols; col += blockDim.x) top = fmaxf(top, logit(col));
  top = acrossBlock(top, [](float x, float y) { return fmaxf(x, y); });
  for (int col = thread(); col < a.cols; col += blockDim.x) total += expf(logit(col) - top);
  total = sumOfBlock(total);
  bool known = label == label;
  float weight = labelWeight(a, row, 0);
  for (int col = thread(); col < a.cols; col += blockDim.x) {
    storeCell(a.grad, row, col, known ? a.scale * weight * (expf(logit(col) - top) / total - (col == (int)label)) : 0);
  }
  return known ? weight * (logf(total) + (top - logit((int)label))) : 0;
}

INLINE float cellwise(const RowLosses& a, int row) {
  float total = 0;
  for (int col = thread(); col < a.cols; col += blockDim.x) {
    float x = loadCell(a.outputs, row, col), label = loadCell(a.labels, row, col), weight = labelWeight(a, row, col), slope = 0;
    if (label == label && a.kind == SquaredError) {
      float error = a.sides.data && (x - label) * loadCell(a.sides, row, col) > 0 ? 0 : x - label;
      total += weight * error * error;
      slope = weight * 2 * error;
    } else if (label == label) {
      float small = expf(-fabsf(x));
      total += weight * (fmaxf(x, 0) - x * label + log1pf(small));
      slope = weight * ((x < 0 ? small : 1) / (1 + small) - label);
    }
    storeCell(a.grad, row, col, a.scale * slope);
  }
  return sumOfBlock(total);
}

INLINE void run(const RowLosses& a) {
  int row = blockIdx.x;
  float loss = a.kind == CrossEntropy ? crossEntropy(a, row) : cellwise(a, row);
  if (thread() < (RowAlign - a.cols % RowAlign) % RowAlign) storeCell(a.grad, row, a.cols + thread(), 0);
  if (thread() == 0) a.losses[row] = loss;
}
