package driver

import (
	"fmt"
	"sync"
	"unsafe"

	"github.com/graphfold/graphfold/internal/native"
)

var lt struct {
	create, matmul, heuristic                       function
	descCreate, descSet, descDestroy                function
	layoutCreate, layoutSet, layoutDestroy          function
	preferenceCreate, preferenceSet, preferenceFree function
}

var loadBLAS = sync.OnceValue(func() error {
	const toolkit = "/usr/local/cuda/lib64/"
	const advice = "install cuBLAS 12 or 13, no newer than the driver's CUDA version (from the CUDA toolkit, conda-forge's libcublas or pip's nvidia-cublas), and add its folder to LD_LIBRARY_PATH"
	library, err := native.Load("libcublasLt.so.13", "libcublasLt.so.12", toolkit+"libcublasLt.so.13", toolkit+"libcublasLt.so.12")
	if err != nil {
		return fmt.Errorf("cuBLAS is missing (%w); %s", err, advice)
	}
	describe := func(result int) string {
		const notInitialised, allocationFailed = 1, 3
		switch result {
		case notInitialised:
			return "cuBLAS does not start; " + advice
		case allocationFailed:
			return describeDriver(outOfMemory)
		}
		return fmt.Sprint("cuBLAS status ", result)
	}
	for name, f := range map[string]*function{
		"Create": &lt.create, "Matmul": &lt.matmul, "MatmulAlgoGetHeuristic": &lt.heuristic,
		"MatmulDescCreate": &lt.descCreate, "MatmulDescSetAttribute": &lt.descSet, "MatmulDescDestroy": &lt.descDestroy,
		"MatrixLayoutCreate": &lt.layoutCreate, "MatrixLayoutSetAttribute": &lt.layoutSet, "MatrixLayoutDestroy": &lt.layoutDestroy,
		"MatmulPreferenceCreate": &lt.preferenceCreate, "MatmulPreferenceSetAttribute": &lt.preferenceSet,
		"MatmulPreferenceDestroy": &lt.preferenceFree,
	} {
		*f = function{library.Function("cublasLt" + name), describe}
	}
	return library.Missing()
})

// BLAS is cuBLASLt on one card. Any goroutine may use it.
type BLAS uintptr

// OpenBLAS starts cuBLASLt on the card that has been entered.
func OpenBLAS() (b BLAS) {
	if err := loadBLAS(); err != nil {
		fail(err)
	}
	lt.create.must(uintptr(unsafe.Pointer(&b)))
	return b
}

// Layout describes a row-major matrix with no gaps, as it is stored.
type Layout struct {
	Rows, Cols int
	Half       bool
	Transposed bool // it is its transpose that is multiplied
}

// Factors describes Dst = A·B, summed in float32.
type Factors struct {
	Dst, A, B Layout
	TF32      bool
	Batches   int // of such products; each matrix's next lies right after it
}

// Product is a way to multiply that cuBLAS chose for some Factors. It mostly serves
// others that have somewhat fewer rows.
type Product struct {
	blas      BLAS
	chosenFor Factors
	operation uintptr
	layouts   [3]uintptr // of B, A and Dst: cuBLAS is column-major, and so computes Dstᵀ = Bᵀ·Aᵀ
	rows      [3]uint64
	scales    [2]float32
	choice    struct {
		algorithm [8]uint64
		workspace uint64
		_         [3]uint64
	}
}

// Attributes of a layout.
const layoutColumns, batchCount, batchStride = 3, 5, 6

// set gives an attribute its value.
func set[T any](f *function, object, attribute uintptr, value T) {
	f.must(object, attribute, uintptr(unsafe.Pointer(&value)), unsafe.Sizeof(value))
}

// NewProduct chooses by cuBLAS's heuristics and never by timing, so that a run repeats.
func (b BLAS) NewProduct(f Factors, maxWorkspace int) *Product {
	const float32Type, bfloat16Type = 0, 14
	const strict, tensorFloat = 68, 77
	const transposeFirst, transposeSecond = 3, 4
	p, compute := &Product{blas: b, chosenFor: f}, uintptr(strict)
	if f.TF32 {
		compute = tensorFloat
	}
	lt.descCreate.must(uintptr(unsafe.Pointer(&p.operation)), compute, float32Type)
	for i, l := range []Layout{f.B, f.A, f.Dst} {
		cells := uintptr(float32Type)
		if l.Half {
			cells = bfloat16Type
		}
		p.rows[i] = uint64(l.Rows)
		lt.layoutCreate.must(uintptr(unsafe.Pointer(&p.layouts[i])), cells, uintptr(l.Cols), uintptr(l.Rows), uintptr(l.Cols))
		if f.Batches > 1 {
			set(&lt.layoutSet, p.layouts[i], batchCount, int32(f.Batches))
			set(&lt.layoutSet, p.layouts[i], batchStride, int64(l.Rows*l.Cols))
		}
		if l.Transposed {
			set(&lt.descSet, p.operation, [...]uintptr{transposeFirst, transposeSecond}[i], int32(1))
		}
	}

	const workspaceLimit, reductions, firstAlignment = 1, 3, 5
	const inFloat32, rowAlignment = 2, 32 // partial sums are kept apart and added in order
	var preference uintptr
	lt.preferenceCreate.must(uintptr(unsafe.Pointer(&preference)))
	defer lt.preferenceFree.Call(preference)
	set(&lt.preferenceSet, preference, workspaceLimit, uint64(maxWorkspace))
	set(&lt.preferenceSet, preference, reductions, uint32(inFloat32))
	for matrix := range uintptr(4) {
		set(&lt.preferenceSet, preference, firstAlignment+matrix, uint32(rowAlignment))
	}
	var found int32
	lt.heuristic.must(uintptr(b), p.operation, p.layouts[0], p.layouts[1], p.layouts[2], p.layouts[2], preference,
		1, uintptr(unsafe.Pointer(&p.choice)), uintptr(unsafe.Pointer(&found)))
	if found == 0 {
		fail(fmt.Errorf("cuBLAS has no way to multiply %+v", f))
	}
	return p
}

// WorkspaceBytes returns the scratch memory that Run needs.
func (p *Product) WorkspaceBytes() int { return int(p.choice.workspace) }

// Run queues dst = keep·dst + a·b, or reports that p does not serve these rows.
func (p *Product) Run(s Stream, f Factors, keep float32, dst, a, b, workspace Address) (served bool) {
	const invalidValue, notSupported = 7, 15
	for i, l := range [...]Layout{f.B, f.A, f.Dst} {
		if rows := uint64(l.Rows); p.rows[i] != rows {
			p.rows[i] = rows
			set(&lt.layoutSet, p.layouts[i], layoutColumns, rows)
			if f.Batches > 1 {
				set(&lt.layoutSet, p.layouts[i], batchStride, int64(l.Rows*l.Cols))
			}
		}
	}
	p.scales = [2]float32{1, keep}
	result := lt.matmul.Call(uintptr(p.blas), p.operation, uintptr(unsafe.Pointer(&p.scales[0])),
		uintptr(b), p.layouts[0], uintptr(a), p.layouts[1], uintptr(unsafe.Pointer(&p.scales[1])),
		uintptr(dst), p.layouts[2], uintptr(dst), p.layouts[2],
		uintptr(unsafe.Pointer(&p.choice.algorithm)), uintptr(workspace), uintptr(p.choice.workspace), uintptr(s))
	if f != p.chosenFor && (result == invalidValue || result == notSupported) {
		return false
	}
	lt.matmul.check(result)
	return true
}

// Free ends the product.
func (p *Product) Free() {
	lt.descDestroy.Call(p.operation)
	for _, layout := range p.layouts {
		lt.layoutDestroy.Call(layout)
	}
}
