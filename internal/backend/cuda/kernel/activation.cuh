// An Activation, as one thread applies it to its four columns.
#pragma once
#include "cells.cuh"

INLINE float leaky(float v, float slope) { return fmaxf(v, slope * v); }
INLINE float leakySlope(float v, float slope) { return v > 0 ? 1 : slope; }

struct Activator {
  const Activation& act;
  Four scale = filled(1), shift = {};
  unsigned key;

  INLINE Activator(const Activation& act, int cols) : act(act) {
    if (act.affine && column() < cols) {
      scale = load(floats(act.affine, cols), AffineScale, column());
      shift = load(floats(act.affine, cols), AffineShift, column());
    }
    unsigned long long z = act.key + column() * 0x9E3779B97F4A7C15ull;  // SplitMix64
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9ull;
    z = (z ^ z >> 27) * 0x94D049BB133111EBull;
    key = z >> 32;
  }

  INLINE Four operator()(Four x, int row) const {
    FOUR(i) x[i] = leaky(fmaf(x[i], scale[i], shift[i]) * act.boost, act.slope);
    return drop(x, row);
  }

  // derivative is with respect to the affine map's output.
  INLINE Four derivative(Four x, int row) const {
    FOUR(i) x[i] = fmaf(x[i], scale[i], shift[i]) > 0 ? act.boost : act.boost * act.slope;
    return drop(x, row);
  }

  INLINE Four drop(Four x, int row) const {
    if (!act.threshold) return x;
    unsigned h = row * 0x9E3779B1u + key;
    h = (h ^ h >> 16) * 0x7FEB352Du;
    h ^= h >> 15;
    // The high bits of four odd multiples of one hash serve as four hashes.
    const unsigned multiples[4] = {0x846CA68Bu, 0xCC9E2D51u, 0x1B873593u, 0x85EBCA6Bu};
    FOUR(i) if (h * multiples[i] < act.threshold) x[i] = 0;
    return x;
  }
};

// Carrier sums what a batch normalisation needs of the gradients that are carried to it.
struct Carrier {
  Four mean = {}, sum = {}, cross = {};

  INLINE Carrier(const Activation& act, int cols) {
    if (act.affine && column() < cols) mean = load(floats(act.affine, cols), AffineMean, column());
  }

  INLINE Four operator()(Four grad, const Four& factor, const Four& x) {
    FOUR(i) {
      grad[i] *= factor[i];
      sum[i] += grad[i];
      cross[i] += grad[i] * (x[i] - mean[i]);
    }
    return grad;
  }
};
