// The card reads and writes the host's pinned memory itself, padding and rounding on the way.
#pragma once
#include "cells.cuh"

INLINE void run(const Import& a) {
  int i = blockIdx.x * Threads + thread();
  if (i >= a.count) return;
  int row = (a.first + i) / a.cols, col = (a.first + i) % a.cols;
  storeCell(a.dst, row, col, a.src[i]);
  if (col == a.cols - 1) {
    while (++col % RowAlign) storeCell(a.dst, row, col, 0);
  }
}

INLINE void run(const Export& a) {
  int i = blockIdx.x * Threads + thread();
  if (i < a.count) a.dst[i] = loadCell(a.src, (a.first + i) / a.cols, (a.first + i) % a.cols);
}
