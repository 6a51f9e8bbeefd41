// Sums over a sparse matrix's rows, and their gradients. The backward pass goes through
// the transposed matrix, so it too only gathers.
#pragma once
#include "activation.cuh"
#include "sums.cuh"

// walk adds up a run of entries, fetching the rows of src for several at a time. It
// returns the sum of those after the last row's end.
template <class Terms>
INLINE Four walk(const Entry* entries, int first, int end, int row, const Matrix& src, Terms& terms) {
  constexpr int Ahead = Terms::Ahead;
  Four sum = {};
  for (; first < end; first += Ahead) {
    Entry entry[Ahead];
    uint4 raw[Ahead] = {};
    UNROLLED(k, Ahead) entry[k] = first + k < end ? entries[first + k] : Entry{0, 0, TagEmpty};
    UNROLLED(k, Ahead) if (!(entry[k].tag & TagEmpty)) raw[k] = fetch(src, entry[k].index, column());
    UNROLLED(k, Ahead) {
      if (!(entry[k].tag & TagEmpty)) terms.add(sum, entry[k], widen(src, raw[k]));
      if (entry[k].tag & TagLast) {
        terms.close(row++, sum);
        sum = {};
        if (first + k + 1 < end) terms.advance(row);
      }
    }
  }
  return sum;
}

// traverse has terms open each row, add its entries and close it.
template <class Terms>
INLINE void traverse(const Wiring& w, int cols, const Matrix& src, Terms& terms) {
  constexpr int Run = 128;  // one running sum over a hub's thousands of like terms would lose three digits
  bool active = column() < cols;
  for (int t = blockIdx.x; t < w.hubCount; t += gridDim.x) {
    Task task = w.hubs[t];
    int each = (task.end - task.first + blockDim.y - 1) / blockDim.y, first = task.first + threadIdx.y * each;
    int end = min(first + each, task.end);
    Four sum = {};
    if (active) {
      terms.open(task.row);
      for (; first < end; first += Run) sum += walk(w.entries, first, min(first + Run, end), task.row, src, terms);
    }
    sum = sumOfLanes(sum);
    if (active && threadIdx.y == 0) terms.close(task.row, sum);
  }
  for (int t = w.runCount - 1 - lane(); t >= 0 && active; t -= lanes()) {
    Task task = w.runs[t];
    terms.open(task.row);
    walk(w.entries, task.first, task.end, task.row, src, terms);
  }
}

INLINE float coefficient(const Message& m, const Entry& entry) {
  return m.weights ? m.weights[(long long)(entry.tag >> TagBits) * RowAlign] : entry.coef;
}

struct Messages {
  static constexpr int Ahead = 4;
  const Gather& a;
  Activator activate;
  float self;

  INLINE void open(int) {}
  INLINE void advance(int) {}

  INLINE void add(Four& sum, const Entry& entry, Four x) {
    float coef = coefficient(a.message, entry);
    x = activate(x, entry.index);
    if (entry.tag & TagSelf) {
      coef *= self;
    } else if (a.message.edge.data) {
      Four edge = load(a.message.edge, entry.tag >> TagBits, column());
      FOUR(i) x[i] = leaky(x[i] + edge[i], a.message.slope);
    }
    FOUR(i) sum[i] += coef * x[i];
  }

  INLINE void close(int row, const Four& sum) { storeOrAdd(a.dst, row, column(), sum, a.add); }
};

INLINE float selfFactor(const Message& m) { return m.eps ? 1 + *m.eps : 1; }

INLINE void run(const Gather& a) {
  Messages terms{a, {a.message.act, a.size.cols}, selfFactor(a.message)};
  traverse(a.wiring, a.size.cols, a.message.x, terms);
}

struct Gradients {
  static constexpr int Ahead = 4;
  const GatherBack& a;
  Activator activate;
  Carrier carry;
  float self, epsSum;
  Four x, own, factor;  // the open row as it is stored, as it was sent, and the derivative between
  uint4 next;

  INLINE void open(int row) {
    next = fetch(a.message.x, row, column());
    advance(row);
  }

  INLINE void advance(int row) {
    x = widen(a.message.x, next);
    if (row + 1 < a.size.rows) next = fetch(a.message.x, row + 1, column());
    own = activate(x, row), factor = activate.derivative(x, row);
  }

  INLINE void add(Four& sum, const Entry& entry, Four grad) {
    float coef = coefficient(a.message, entry);
    FOUR(i) grad[i] *= coef;
    if (entry.tag & TagSelf) {
      FOUR(i) epsSum += grad[i] * own[i], grad[i] *= self;
    } else if (a.message.edge.data) {
      int kind = entry.tag >> TagBits;
      Four edge = load(a.message.edge, kind, column());
      FOUR(i) grad[i] *= leakySlope(own[i] + edge[i], a.message.slope);
      if (a.kinds) slot(2 + kind) += grad;
    }
    sum += grad;
  }

  INLINE void close(int row, const Four& sum) { storeOrAdd(a.dst, row, column(), carry(sum, factor, x), a.add); }
};

INLINE void run(const GatherBack& a) {
  for (int kind = 0; kind < a.kinds; kind++) slot(2 + kind) = {};
  Gradients terms{a, {a.message.act, a.size.cols}, {a.message.act, a.size.cols}, selfFactor(a.message)};
  traverse(a.wiring, a.size.cols, a.grad, terms);
  if (a.epsTerms) {
    float sum = sumOfBlock(terms.epsSum);
    if (thread() == 0) a.epsTerms[blockIdx.y * gridDim.x + blockIdx.x] = sum;
  }
  if (a.shares) {
    slot(0) = terms.carry.sum, slot(1) = terms.carry.cross;
    share(a.shares, 2 + a.kinds, a.size.cols);
  }
}
