#pragma once
#include "activation.cuh"
#include "sums.cuh"

INLINE void run(const Activate& a) {
  if (column() >= a.size.cols) return;
  Activator activate(a.act, a.size.cols);
  Four bias = a.bias ? load(floats(a.bias, 0), 0, column()) : Four{};
  eachRow<1>(a.size.rows, a.src, a.src, [&](int row, Four x, const Four&) {
    x += bias;
    storeOrAdd(a.dst, row, column(), activate(x, row), a.add);
  });
}

INLINE void run(const Shift& a) {
  for (int row = lane(); row < a.size.rows && column() < a.size.cols; row += lanes()) {
    Four x = {};
    FOUR(i) if (column() + i >= a.first && column() + i < a.end) x[i] = loadCell(a.src, row, column() + i - a.by);
    storeOrAdd(a.dst, row, column(), x, a.add);
  }
}

INLINE void run(const Carry& a) {
  Activator activate(a.act, a.size.cols);
  Carrier carry(a.act, a.size.cols);
  eachRow<2>(column() < a.size.cols ? a.size.rows : 0, a.grad, a.src, [&](int row, const Four& grad, const Four& x) {
    store(a.dst, row, column(), carry(grad, activate.derivative(x, row), x));
  });
  if (a.shares) {
    slot(0) = carry.sum, slot(1) = carry.cross;
    share(a.shares, 2, a.size.cols);
  }
}
