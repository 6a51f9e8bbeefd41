// Batch normalisation in which a row stands for several.
#pragma once
#include "activation.cuh"
#include "sums.cuh"

INLINE void run(const Moments& a) {
  int rows = column() < a.size.cols ? a.size.rows : 0;
  // Distances from a row keep the variance accurate when the mean is far from zero.
  Four pivot = a.count && rows ? load(a.x, 0, column()) : Four{}, sum = {}, squares = {};
  float weights = 0;
  eachRow<1>(rows, a.x, a.x, [&](int row, const Four& x, const Four&) {
    float weight = a.count ? a.count[row] : 1;
    weights += weight;
    FOUR(i) {
      float distance = x[i] - pivot[i];
      sum[i] += weight * distance;
      squares[i] += weight * distance * distance;
    }
  });
  slot(0) = sum, slot(1) = squares, slot(2) = filled(weights);
  share(a.shares, a.count ? 3 : 1, a.size.cols);
}

INLINE void setAffine(const Norm& norm, int cols, int col, double mean, double variance) {
  float inverse = 1 / sqrtf(variance + NormEpsilon), scale = norm.weight[col] * inverse;
  norm.affine[AffineScale * cols + col] = scale;
  norm.affine[AffineShift * cols + col] = norm.bias[col] - mean * scale;
  norm.affine[AffineMean * cols + col] = mean;
  norm.affine[AffineInverseDeviation * cols + col] = inverse;
}

INLINE void run(const Fit& a) {
  int cols = a.size.cols;
  UNROLLED(q, 3) slot(q) = lanesPart(a.shares, a.blocks, 3, q, cols);
  __syncthreads();
  int col = column() + threadIdx.y;  // the first four lanes take a column each
  if (threadIdx.y >= 4 || col >= cols) return;
  float totals[3] = {};
  for (int y = 0; y < blockDim.y; y++) UNROLLED(q, 3) totals[q] += slots[q * Threads + y * blockDim.x + threadIdx.x][threadIdx.y];

  double nodes = totals[2], each = 1 / fmax(nodes, 1.0), distance = totals[0] * each;
  double mean = (a.size.rows ? loadCell(a.x, 0, col) : 0) + distance, variance = totals[1] * each - distance * distance;
  if (variance < 0) variance = 0;
  setAffine(a.norm, cols, col, mean, variance);
  a.norm.affine[AffineShare * cols + col] = each;
  if (nodes > 1) {  // one node has no variance to learn from
    a.norm.mean[col] += NormMomentum * (mean + (a.omitted ? a.omitted[col] : 0) - a.norm.mean[col]);
    a.norm.variance[col] += NormMomentum * (variance * nodes / (nodes - 1) - a.norm.variance[col]);
  }
}

INLINE void run(const Freeze& a) {
  int col = blockIdx.x * Threads + thread();
  if (col < a.cols) setAffine(a.norm, a.cols, col, a.norm.mean[col], a.norm.variance[col]);
}

INLINE void run(const NormBack& a) {
  if (column() >= a.size.cols) return;
  auto affine = [&](int row) { return load(floats(a.affine, a.size.cols), row, column()); };
  Four scale = affine(AffineScale), mean = affine(AffineMean), inverse = affine(AffineInverseDeviation), each = affine(AffineShare);
  Four offset = load(floats(a.bias, 0), 0, column()), tilt = load(floats(a.weight, 0), 0, column());
  FOUR(i) {
    offset[i] *= -scale[i] * each[i];
    tilt[i] *= -scale[i] * inverse[i] * each[i];
  }
  eachRow<2>(a.size.rows, a.grad, a.src, [&](int row, Four grad, const Four& x) {
    float count = a.count[row];
    FOUR(i) grad[i] = scale[i] * grad[i] + count * (offset[i] + tilt[i] * (x[i] - mean[i]));
    FOUR(i) grad[i] *= leakySlope(x[i], a.slope);
    store(a.dst, row, column(), grad);
  });
}
