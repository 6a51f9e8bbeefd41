// A stand-in for NVIDIA's driver and cuBLASLt, which runs the kernels' own source on the CPU,
// so that the backend can be tested with no GPU. It says nothing of speed, of the PTX, or
// of races within a kernel. .ci/simulator builds it.
//
// Work is put off until the host waits for it, and fresh memory is NaN, so a missing wait
// or a read of unwritten memory gives wrong numbers.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "threads.h"
// The kernels need the names above.
#include "../kernel/kernels.cu"

Four slots[SharedBytes / sizeof(Four)];

namespace {

std::recursive_mutex lock;
thread_local bool entered;

// ENTER begins each call that needs a context.
#define ENTER                             \
  std::lock_guard guard(lock);            \
  if (!entered) return 201 /* invalid context */

struct Stream {
  std::deque<std::function<void()>> queue;
  uint64_t queued = 0, done = 0;

  void add(std::function<void()> work) { queue.push_back(work), queued++; }
  void runUntil(uint64_t end) {
    for (; done < end; done++) {
      auto work = queue.front();
      queue.pop_front();
      work();
    }
  }
};

struct Event {
  Stream* stream = nullptr;
  uint64_t place = 0;

  void wait() const {
    if (stream) stream->runUntil(place);
  }
};

struct Kernel {
  const char* name;
  std::function<std::function<void()>(const void* argument)> bind;
};

#define LIST_KERNEL(Name) \
  {"run" #Name, [](const void* argument) -> std::function<void()> { return [args = *(const Name*)argument] { run##Name(args); }; }},
const Kernel kernels[] = {EACH_KERNEL(LIST_KERNEL)};

long setting(const char* name, long otherwise) { return getenv(name) ? atol(getenv(name)) : otherwise; }
size_t capacity() { return setting("SIMULATED_MEGABYTES", 4000) * 1000000; }

int allocate(void** memory, size_t bytes) {
  if (bytes > capacity()) return 2;
  return posix_memalign(memory, 256, bytes) ? 2 : (memset(*memory, 0xFF, bytes), 0);
}

struct Layout {
  int type;
  uint64_t rows, cols;
  int64_t stride, batchStride = 0;
  int batches = 1;
};

struct Operation {
  int compute, transposed[2];
};

constexpr int Bfloat16 = 14, TensorFloat = 77;

Matrix transposed(const void* data, const Layout& l) {
  return {const_cast<void*>(data), unsigned(l.stride * (l.type == Bfloat16 ? 2 : 4)), l.type == Bfloat16};
}

// cell reads a column-major matrix.
float cell(const void* data, const Layout& l, uint64_t row, uint64_t col, int compute) {
  float x = loadCell(transposed(data, l), col, row);
  return compute == TensorFloat ? __uint_as_float(__float_as_uint(x) + 0x1000 & ~0x1FFFu) : x;
}

}  // namespace

extern "C" {

int cuInit(unsigned) { return getenv("CUDA_VISIBLE_DEVICES") && !*getenv("CUDA_VISIBLE_DEVICES") ? 100 : 0; }
int cuGetErrorName(int result, const char** name) { return *name = result == 201 ? "CUDA_ERROR_INVALID_CONTEXT" : "CUDA_ERROR_UNKNOWN", 0; }
int cuDeviceGetCount(int* count) { return *count = 1, 0; }
int cuDeviceGet(int* device, int index) { return *device = index, 0; }
int cuDeviceGetName(char* name, int length, int) { return snprintf(name, length, "a simulated GPU"), 0; }
int cuDeviceGetAttribute(int* value, int attribute, int) {
  long capability = setting("SIMULATED_CAPABILITY", 86);
  *value = attribute == 16 ? 3 : attribute == 75 ? capability / 10 : attribute == 76 ? capability % 10 : SharedBytes;
  return 0;
}
int cuDevicePrimaryCtxRetain(void** context, int) { return *context = &lock, 0; }
int cuCtxSetCurrent(void* context) { return entered = context, 0; }

int cuModuleLoadData(void** module, const char* ptx) { return *module = &lock, strstr(ptx, ".entry") ? 0 : 218; }
int cuModuleGetFunction(const Kernel** found, void*, const char* name) {
  *found = std::find_if(std::begin(kernels), std::end(kernels), [&](const Kernel& k) { return !strcmp(k.name, name); });
  return *found == std::end(kernels) ? 500 : 0;
}
int cuFuncSetAttribute(void*, int, int bytes) { return bytes > SharedBytes; }
int cuOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, void*, int, size_t bytes) {
  return *blocks = std::min<size_t>(2, SharedBytes / std::max<size_t>(bytes, 1)), 0;
}

int cuLaunchKernel(const Kernel* kernel, unsigned gridX, unsigned gridY, unsigned, unsigned x, unsigned y, unsigned,
                   unsigned sharedBytes, Stream* stream, void** arguments, void**) {
  ENTER;
  if (!gridX || !gridY || gridY > 65535 || !x || !y || x * y > Threads || sharedBytes > SharedBytes) return 1;
  stream->add([=, body = kernel->bind(arguments[0])] {
    gridDim = {gridX, gridY}, blockDim = {x, y};
    for (unsigned block = 0; block < gridX * gridY; block++) {
      blockIdx = {block % gridX, block / gridX};
      size_t watched = std::min<size_t>(sharedBytes + 64, SharedBytes);
      memset(slots, 0xFF, watched);
      runBlock(body);
      if (std::any_of((char*)slots + sharedBytes, (char*)slots + watched, [](char c) { return c != -1; })) abort();
    }
  });
  return 0;
}

int cuMemGetInfo_v2(size_t* free, size_t* total) { return *free = *total = capacity(), 0; }
int cuMemAlloc_v2(void** memory, size_t bytes) { ENTER; return bytes ? allocate(memory, bytes) : 1; }
int cuMemAllocHost_v2(void** memory, size_t bytes) { return cuMemAlloc_v2(memory, bytes); }
int cuMemFree_v2(void* memory) { ENTER; return free(memory), 0; }
int cuMemFreeHost(void* memory) { return cuMemFree_v2(memory); }
int cuMemsetD32Async(unsigned* at, unsigned value, size_t n, Stream* s) { ENTER; return s->add([=] { std::fill_n(at, n, value); }), 0; }
int cuMemcpyHtoDAsync_v2(void* dst, const void* src, size_t bytes, Stream* s) { ENTER; return s->add([=] { memcpy(dst, src, bytes); }), 0; }

int cuStreamCreate(Stream** s, unsigned) { ENTER; return *s = new Stream, 0; }
int cuStreamDestroy_v2(Stream* s) { ENTER; return delete s, 0; }
int cuStreamSynchronize(Stream* s) { ENTER; return s ? s->runUntil(s->queued), 0 : 0; }
int cuStreamWaitEvent(Stream* s, Event* e, unsigned) { ENTER; return s->add([marked = *e] { marked.wait(); }), 0; }
int cuEventCreate(Event** e, unsigned) { ENTER; return *e = new Event, 0; }
int cuEventDestroy_v2(Event* e) { ENTER; return delete e, 0; }
int cuEventRecord(Event* e, Stream* s) { ENTER; return *e = {s, s->queued}, 0; }
int cuEventSynchronize(Event* e) { ENTER; return e->wait(), 0; }

int cublasLtCreate(void** handle) { ENTER; return *handle = &lock, 0; }
int cublasLtMatmulDescCreate(Operation** op, int compute, int) { return *op = new Operation{compute}, 0; }
int cublasLtMatmulDescSetAttribute(Operation* op, int attribute, const int* value, size_t) { return op->transposed[attribute - 3] = *value, 0; }
int cublasLtMatmulDescDestroy(Operation* op) { return delete op, 0; }
int cublasLtMatrixLayoutCreate(Layout** l, int type, uint64_t rows, uint64_t cols, int64_t stride) { return *l = new Layout{type, rows, cols, stride}, 0; }
int cublasLtMatrixLayoutSetAttribute(Layout* l, int attribute, const void* value, size_t bytes) {
  void* fields[] = {0, 0, &l->rows, &l->cols, &l->stride, &l->batches, &l->batchStride};
  return bytes == (attribute == 5 ? 4 : 8) ? memcpy(fields[attribute], value, bytes), 0 : 7;
}
int cublasLtMatrixLayoutDestroy(Layout* l) { return delete l, 0; }
int cublasLtMatmulPreferenceCreate(void** preference) { return *preference = &lock, 0; }
int cublasLtMatmulPreferenceSetAttribute(void*, int, const void*, size_t) { return 0; }
int cublasLtMatmulPreferenceDestroy(void*) { return 0; }

int cublasLtMatmulAlgoGetHeuristic(void*, Operation* op, Layout* a, Layout* b, Layout*, Layout* d, void*, int, uint64_t* choice, int* found) {
  auto side = [](const Layout* l, bool second) { return second ? l->cols : l->rows; };
  choice[0] = b->cols, choice[8] = 4096;  // what it was chosen for, and the workspace
  *found = a->batches == d->batches && b->batches == d->batches && a->type == b->type && (a->type == Bfloat16 || d->type == a->type) && side(a, op->transposed[0]) == d->rows &&
           side(b, !op->transposed[1]) == d->cols && side(a, !op->transposed[0]) == side(b, op->transposed[1]);
  return 0;
}

int cublasLtMatmul(void* handle, Operation* operation, const float* alpha, const void* a, Layout* aLayout, const void* b, Layout* bLayout,
                   const float* beta, const void*, Layout*, void* d, Layout* dLayout, const uint64_t* algorithm, void* workspace, size_t bytes, Stream* s) {
  ENTER;
  uint64_t choice[12];
  int fits;
  cublasLtMatmulAlgoGetHeuristic(handle, operation, aLayout, bLayout, dLayout, dLayout, nullptr, 1, choice, &fits);
  if (!fits || (uintptr_t)workspace % 256 || ((uintptr_t)a | (uintptr_t)b | (uintptr_t)d) % 32) return 7;
  if (*algorithm != bLayout->cols && bLayout->cols % 5 == 0) return 15;  // some choices do not carry over
  auto inBatch = [](const void* data, const Layout* l, int batch) { return (char*)data + batch * l->batchStride * (l->type == Bfloat16 ? 2 : 4); };
  for (int n = 0; n < dLayout->batches; n++) s->add([=, a = inBatch(a, aLayout, n), b = inBatch(b, bLayout, n), d = inBatch(d, dLayout, n),
                                                     op = *operation, la = *aLayout, lb = *bLayout, ld = *dLayout, alpha = *alpha, beta = *beta] {
    memset(workspace, 0xFF, bytes);
    uint64_t depth = op.transposed[0] ? la.rows : la.cols;
    std::vector<float> left(ld.rows * depth);
    for (uint64_t k = 0; k < depth; k++) {
      for (uint64_t i = 0; i < ld.rows; i++) left[k * ld.rows + i] = op.transposed[0] ? cell(a, la, k, i, op.compute) : cell(a, la, i, k, op.compute);
    }
    for (uint64_t j = 0; j < ld.cols; j++) {
      std::vector<double> sums(ld.rows);
      for (uint64_t k = 0; k < depth; k++) {
        double factor = op.transposed[1] ? cell(b, lb, j, k, op.compute) : cell(b, lb, k, j, op.compute);
        for (uint64_t i = 0; i < ld.rows; i++) sums[i] += left[k * ld.rows + i] * factor;
      }
      for (uint64_t i = 0; i < ld.rows; i++) {
        storeCell(transposed(d, ld), j, i, alpha * sums[i] + (beta ? beta * cell(d, ld, i, j, 0) : 0));
      }
    }
  });
  return 0;
}
}
