#pragma once
#include "cells.cuh"

INLINE void run(const Adam& a) {
  int four = blockIdx.x * Threads + thread();
  if (four >= a.cols / 4) return;
  int col = 4 * four;
  Four weight = load(a.weight, 0, col), grad = load(a.grad, 0, col), first = load(a.first, 0, col), second = load(a.second, 0, col);
  FOUR(i) {
    grad[i] += a.decay * weight[i];
    first[i] += a.firstGain * (grad[i] - first[i]);
    second[i] += a.secondGain * (grad[i] * grad[i] - second[i]);
    weight[i] -= a.rate * (first[i] / (sqrtf(second[i]) * a.rootScale + a.epsilon));
  }
  store(a.weight, 0, col, weight), store(a.first, 0, col, first), store(a.second, 0, col, second);
  if (a.rounded.data) store(a.rounded, 0, col, weight);
}
