// Loads and stores of a thread's four columns, in float32 or bfloat16.
#pragma once
#include "args.h"

#define INLINE __forceinline__
#define UNROLLED(i, n) _Pragma("unroll") for (int i = 0; i < n; i++)
#define FOUR(i) UNROLLED(i, 4)

struct alignas(16) Four {
  float cell[4];
  INLINE float& operator[](int i) { return cell[i]; }
  INLINE float operator[](int i) const { return cell[i]; }
  INLINE void operator+=(const Four& other) { FOUR(i) cell[i] += other[i]; }
};

INLINE Four filled(float value) { return {{value, value, value, value}}; }

// column is the first of this thread's four.
INLINE int column() { return 4 * (blockIdx.y * blockDim.x + threadIdx.x); }
INLINE int lane() { return blockIdx.x * blockDim.y + threadIdx.y; }
INLINE int lanes() { return gridDim.x * blockDim.y; }
INLINE int thread() { return threadIdx.y * blockDim.x + threadIdx.x; }

template <class Cells>
INLINE Cells& at(const Matrix& m, unsigned row, unsigned long long col) {
  return *(Cells*)((char*)m.data + (col << (m.half ? 1 : 2)) + (unsigned long long)row * m.rowBytes);
}

// fetch leaves cells as they are stored, so that a thread can start many loads before it waits for one.
INLINE uint4 fetch(const Matrix& m, int row, int col) {
  if (!m.half) return at<uint4>(m, row, col);
  uint2 pairs = at<uint2>(m, row, col);
  return {pairs.x, pairs.y, 0, 0};
}

INLINE Four widen(const Matrix& m, uint4 raw) {
  if (m.half) raw = {raw.x << 16, raw.x & 0xFFFF0000u, raw.y << 16, raw.y & 0xFFFF0000u};
  return {{__uint_as_float(raw.x), __uint_as_float(raw.y), __uint_as_float(raw.z), __uint_as_float(raw.w)}};
}

INLINE Four load(const Matrix& m, int row, int col) { return widen(m, fetch(m, row, col)); }

// narrow rounds to the nearest bfloat16, in the high half of its result. Adding and taking
// away 2¹⁶·x does that in two instructions, on cards that have none for it too.
INLINE unsigned narrow(float x) { return __float_as_uint(fmaf(x, -65536, fmaf(x, 65536, x))); }
INLINE unsigned narrowPair(float low, float high) { return narrow(low) >> 16 | narrow(high) & 0xFFFF0000u; }

INLINE void store(const Matrix& m, int row, int col, const Four& x) {
  if (m.half) {
    at<uint2>(m, row, col) = {narrowPair(x[0], x[1]), narrowPair(x[2], x[3])};
  } else {
    at<float4>(m, row, col) = {x[0], x[1], x[2], x[3]};
  }
}

INLINE void storeOrAdd(const Matrix& m, int row, int col, Four x, bool add) {
  if (add) x += load(m, row, col);
  store(m, row, col, x);
}

INLINE float loadCell(const Matrix& m, int row, int col) {
  return m.half ? __uint_as_float((unsigned)at<unsigned short>(m, row, col) << 16) : at<float>(m, row, col);
}

INLINE void storeCell(const Matrix& m, int row, int col, float x) {
  if (m.half) {
    at<unsigned short>(m, row, col) = narrow(x) >> 16;
  } else {
    at<float>(m, row, col) = x;
  }
}

INLINE Matrix floats(float* data, unsigned cols) { return {data, 4 * cols, 0}; }

// eachRow visits this lane's rows of one or two matrices. It goes from the last row to
// the first, since the product before it has left the last ones in the cache.
template <int Inputs, class Visit>
INLINE void eachRow(int rows, const Matrix& first, const Matrix& second, Visit visit) {
  constexpr int Ahead = Inputs == 1 ? 4 : 3;
  for (int row = rows - 1 - lane(); row >= 0; row -= Ahead * lanes()) {
    uint4 raw[Ahead][2] = {};
    UNROLLED(k, Ahead) {
      int r = row - k * lanes();
      if (r >= 0) raw[k][0] = fetch(first, r, column());
      if (r >= 0 && Inputs == 2) raw[k][1] = fetch(second, r, column());
    }
    UNROLLED(k, Ahead) {
      int r = row - k * lanes();
      if (r >= 0) visit(r, widen(first, raw[k][0]), widen(second, raw[k][1]));
    }
  }
}
