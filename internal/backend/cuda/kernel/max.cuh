#pragma once
#include "gather.cuh"

INLINE void run(const Max& a) {
  for (int row = lane(); row < a.size.rows && column() < a.size.cols; row += lanes()) {
    Four best, winners;
    for (int e = a.in.start[row]; e < a.in.start[row + 1]; e++) {
      Four x = load(a.x, a.in.index[e], column());
      FOUR(i) if (e == a.in.start[row] || x[i] > best[i] || x[i] != x[i]) best[i] = x[i], winners[i] = a.in.index[e];
    }
    store(a.dst, row, column(), best), store(a.winners, row, column(), winners);
  }
}

struct Winnings {
  static constexpr int Ahead = 1;
  const MaxBack& a;
  float number;

  INLINE void open(int row) { number = row; }
  INLINE void advance(int row) { number = row; }

  INLINE void add(Four& sum, const Entry& entry, const Four& grad) {
    Four winners = load(a.winners, entry.index, column());
    FOUR(i) if (winners[i] == number) sum[i] += grad[i];
  }

  INLINE void close(int row, const Four& sum) { store(a.dst, row, column(), sum); }
};

INLINE void run(const MaxBack& a) {
  Winnings terms{a};
  traverse(a.wiring, a.size.cols, a.grad, terms);
}

INLINE void run(const Largest& a) {
  auto larger = [](float x, float y) { return fmaxf(x, y); };
  int row = blockIdx.x, place = 0;
  float own = loadCell(a.x, row, 0);
  for (int col = thread(); col < a.cols; col += blockDim.x) {
    float x = loadCell(a.x, row, col);
    if (x > own) own = x, place = col;
  }
  float top = acrossBlock(own, larger), winner = acrossBlock(own == top ? place : 0, larger);
  if (thread() < RowAlign) storeCell(a.dst, row, thread(), thread() == 0 ? top : thread() == 1 ? winner : 0);
}
