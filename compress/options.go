package compress

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
)

// Method is a way to make a graph small.
type Method string

// The methods. Those between VNG and Full are the baselines of VNG's paper.
const (
	Codes  Method = "codes"  // each node's messages, in a few bits
	VNG    Method = "vng"    // a graph of virtual nodes
	KMeans Method = "kmeans" // the node nearest each centre
	Random Method = "random" // a share of the nodes
	Degree Method = "degree" // those with the most edges
	SVD    Method = "svd"    // low-rank adjacency and features
	Sparse Method = "sparse" // their largest entries
	Full   Method = "full"   // the graph as it is
)

// Methods lists them.
var Methods = []Method{Codes, VNG, KMeans, Random, Degree, SVD, Sparse, Full}

// CountsNodes reports whether the method's Ratio is a share of the known nodes, and not of their bytes.
func (m Method) CountsNodes() bool { return m == VNG || m == KMeans || m == Random || m == Degree }

// Serves reports whether the method works for a model. Attention has no fixed matrix to approximate.
func (m Method) Serves(model string) bool {
	return model != "gat" || m != VNG && m != SVD && m != Sparse
}

// Options says what bundle to make. The zero value asks for the smallest codes that lose at most a point.
type Options struct {
	Method Method

	// At most one of these four sets the size.
	MaxLoss   *float64 // in points of the model's metric, on the validation nodes
	Size      int      // the most Sizes.Bytes
	Ratio     float64  // see Method.CountsNodes
	Agreement float64  // the least share of validation nodes that must get the full graph's answer

	// TrainOnly leaves the validation and test nodes out of the bundle, as VNG's paper does.
	TrainOnly bool

	// These three are VNG's, and give its paper's ablations.
	Rank       int // of the virtual adjacency: 0 is DefaultRank, and AnyRank sets no limit
	Unweighted bool
	Prune      float64 // the share of that adjacency's entries to drop, the smallest first; it then has no limit of rank

	OnTrial func(Trial) // optional
}

// The defaults, and the Rank that sets no limit.
const (
	DefaultMaxLoss = 1.0
	DefaultRank    = 32
	AnyRank        = math.MaxInt
)

// agreementSlack is how many points a chosen bundle's agreement may lie below that of unquantised messages.
const agreementSlack = 2.0

func (o Options) method() Method { return cmp.Or(o.Method, Codes) }

func (o Options) rank() int {
	if o.Prune > 0 {
		return cmp.Or(o.Rank, AnyRank)
	}
	return cmp.Or(o.Rank, DefaultRank)
}

func (o Options) maxLoss() float64 {
	if o.MaxLoss == nil {
		return DefaultMaxLoss
	}
	return *o.MaxLoss
}

func (o Options) describe() string {
	loss := o.maxLoss()
	o.MaxLoss, o.OnTrial = nil, nil
	return fmt.Sprintf("%g %+v", loss, o)
}

// Validate reports the first option that is out of range.
func (o Options) Validate() error {
	sizes := len(slices.DeleteFunc([]bool{o.MaxLoss != nil, o.Size != 0, o.Ratio != 0, o.Agreement != 0}, func(given bool) bool { return !given }))
	switch {
	case !slices.Contains(Methods, o.method()):
		return fmt.Errorf("unknown method %q; the methods are %v", o.Method, Methods)
	case sizes > 1:
		return errors.New("give only one of --max-loss, --size and --ratio")
	case sizes > 0 && o.Method == Full:
		return errors.New("the method full keeps everything, and takes no --max-loss, --size or --ratio")
	case !(o.maxLoss() >= 0 && o.maxLoss() <= 100):
		return fmt.Errorf("the loss must be from 0 to 100 points, not %g", o.maxLoss())
	case o.Size < 0 || !(o.Ratio >= 0 && o.Ratio <= 1 && o.Agreement >= 0 && o.Agreement <= 1):
		return errors.New("a size must be positive, and a ratio or an agreement above 0 and at most 1")
	case o.Method != VNG && (o.Rank != 0 || o.Unweighted || o.Prune != 0):
		return errors.New("--rank, --unweighted and --prune are for the method vng")
	case o.Rank < 0 || !(o.Prune >= 0 && o.Prune < 1):
		return errors.New("a rank must be positive, and the share to prune from 0 to below 1")
	}
	return nil
}
