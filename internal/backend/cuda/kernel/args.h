// Code generated from args.go by gen. DO NOT EDIT.
#pragma once

constexpr auto AffineInverseDeviation = 3;
constexpr auto AffineMean = 2;
constexpr auto AffineScale = 0;
constexpr auto AffineShare = 4;
constexpr auto AffineShift = 1;
constexpr auto BinaryCrossEntropy = 0;
constexpr auto CrossEntropy = 1;
constexpr auto NormEpsilon = 1e-05;
constexpr auto NormMomentum = 0.1;
constexpr auto RowAlign = 16;
constexpr auto SquaredError = 2;
constexpr auto TagBits = 3;
constexpr auto TagEmpty = 4;
constexpr auto TagLast = 1;
constexpr auto TagSelf = 2;
constexpr auto Threads = 384;

struct Entry {
  int index;
  float coef;
  unsigned tag;
};
static_assert(sizeof(Entry) == 12, "as in Go");

struct Task {
  int first;
  int end;
  int row;
};
static_assert(sizeof(Task) == 12, "as in Go");

struct Matrix {
  void* data;
  unsigned rowBytes;
  int half;
};
static_assert(sizeof(Matrix) == 16, "as in Go");

struct Import {
  Matrix dst;
  float* src;
  long long first;
  int count;
  int cols;
};
static_assert(sizeof(Import) == 40, "as in Go");

struct Export {
  float* dst;
  Matrix src;
  long long first;
  int count;
  int cols;
};
static_assert(sizeof(Export) == 40, "as in Go");

struct Activation {
  float* affine;
  unsigned long long key;
  unsigned threshold;
  float boost;
  float slope;
};
static_assert(sizeof(Activation) == 32, "as in Go");

struct Size {
  int rows;
  int cols;
};
static_assert(sizeof(Size) == 8, "as in Go");

struct Activate {
  Matrix dst;
  Matrix src;
  float* bias;
  Activation act;
  Size size;
  int add;
};
static_assert(sizeof(Activate) == 88, "as in Go");

struct Shift {
  Matrix dst;
  Matrix src;
  Size size;
  int by;
  int first;
  int end;
  int add;
};
static_assert(sizeof(Shift) == 56, "as in Go");

struct Carry {
  Matrix dst;
  Matrix grad;
  Matrix src;
  Activation act;
  float* shares;
  Size size;
};
static_assert(sizeof(Carry) == 96, "as in Go");

struct NormBack {
  Matrix dst;
  Matrix grad;
  Matrix src;
  float* count;
  float* affine;
  float* weight;
  float* bias;
  float slope;
  Size size;
};
static_assert(sizeof(NormBack) == 96, "as in Go");

struct Moments {
  Matrix x;
  float* count;
  float* shares;
  Size size;
};
static_assert(sizeof(Moments) == 40, "as in Go");

struct Norm {
  float* weight;
  float* bias;
  float* mean;
  float* variance;
  float* affine;
};
static_assert(sizeof(Norm) == 40, "as in Go");

struct Fit {
  Matrix x;
  float* shares;
  float* omitted;
  Norm norm;
  int blocks;
  Size size;
};
static_assert(sizeof(Fit) == 88, "as in Go");

struct Freeze {
  Norm norm;
  int cols;
};
static_assert(sizeof(Freeze) == 48, "as in Go");

struct Totals {
  float* shares;
  float* bias;
  float* weight;
  float* affine;
  Matrix table;
  int blocks;
  int quantities;
  int cols;
  float* scalar;
  float* terms;
  int termCount;
  float scale;
};
static_assert(sizeof(Totals) == 88, "as in Go");

struct Message {
  Matrix x;
  Activation act;
  Matrix edge;
  float* eps;
  float* weights;
  float slope;
};
static_assert(sizeof(Message) == 88, "as in Go");

struct Wiring {
  const Entry* entries;
  const Task* runs;
  const Task* hubs;
  int runCount;
  int hubCount;
};
static_assert(sizeof(Wiring) == 32, "as in Go");

struct Gather {
  Matrix dst;
  Message message;
  Wiring wiring;
  Size size;
  int add;
};
static_assert(sizeof(Gather) == 152, "as in Go");

struct GatherBack {
  Matrix dst;
  Matrix grad;
  Message message;
  Wiring wiring;
  float* shares;
  float* epsTerms;
  int kinds;
  int add;
  Size size;
};
static_assert(sizeof(GatherBack) == 184, "as in Go");

struct Segments {
  const int* start;
  const int* row;
  const int* index;
  float* coef;
  int rows;
  int entries;
};
static_assert(sizeof(Segments) == 40, "as in Go");

struct Softmax {
  float* weights;
  float* scores;
  Segments in;
  float scale;
};
static_assert(sizeof(Softmax) == 64, "as in Go");

struct SoftmaxBack {
  float* grad;
  float* weights;
  Segments in;
  float scale;
};
static_assert(sizeof(SoftmaxBack) == 64, "as in Go");

struct Dots {
  float* dst;
  Matrix grad;
  Matrix x;
  Segments in;
  int cols;
  int add;
};
static_assert(sizeof(Dots) == 88, "as in Go");

struct Max {
  Matrix dst;
  Matrix winners;
  Matrix x;
  Segments in;
  Size size;
};
static_assert(sizeof(Max) == 96, "as in Go");

struct MaxBack {
  Matrix dst;
  Matrix grad;
  Matrix winners;
  Wiring wiring;
  Size size;
};
static_assert(sizeof(MaxBack) == 88, "as in Go");

struct Largest {
  Matrix dst;
  Matrix x;
  int cols;
};
static_assert(sizeof(Largest) == 40, "as in Go");

struct RowLosses {
  Matrix grad;
  Matrix outputs;
  Matrix labels;
  Matrix weights;
  Matrix sides;
  float* losses;
  int kind;
  int cols;
  float scale;
};
static_assert(sizeof(RowLosses) == 104, "as in Go");

struct Adam {
  Matrix weight;
  Matrix grad;
  Matrix first;
  Matrix second;
  Matrix rounded;
  int cols;
  float firstGain;
  float secondGain;
  float rate;
  float rootScale;
  float epsilon;
  float decay;
};
static_assert(sizeof(Adam) == 112, "as in Go");

#define EACH_KERNEL(X) X(Import) X(Export) X(Activate) X(Shift) X(Carry) X(NormBack) X(Moments) X(Fit) X(Freeze) X(Totals) X(Gather) X(GatherBack) X(Softmax) X(SoftmaxBack) X(Dots) X(Max) X(MaxBack) X(Largest) X(RowLosses) X(Adam)
