package serve

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"path/filepath"
	"runtime"
	"strings"
	"time"
	"unicode"
)

// Options adjusts a server. The zero value listens on loopback, with DefaultLimits.
type Options struct {
	Address string // HOST:PORT; the default is DefaultAddress
	// Workers is how many batches each model computes at once, each on one thread and with
	// its own copy of the weights. The default is one for each core, up to 8.
	Workers int
	Limits

	// Token, or else the content of TokenFile, is the bearer token that all but the health probes must send.
	Token, TokenFile string
	// NoAuth lets a server with no token answer other machines.
	NoAuth            bool
	CertFile, KeyFile string // in PEM, for TLS

	// DrainDelay is how long a stopping server still takes requests while its readiness probe fails.
	DrainDelay  time.Duration
	Logger      *slog.Logger // the default discards
	LogRequests bool
	Version     string // of the program, for its metadata; the default is its main module's
}

// Limits bounds what clients can ask for. A zero field takes its value from DefaultLimits.
type Limits struct {
	BodyBytes    int
	Items        int // the molecules, graphs or new nodes of a request
	Nodes, Edges int // of all its graphs together; a molecule's atoms are nodes
	Queue        int // the items that may wait for one model
	Batch        int // the items of separate requests that are computed together
	Connections  int
	// Timeout bounds a request's wait and computation. ClientTimeout bounds its sending, and again the reading of its answer.
	Timeout, ClientTimeout time.Duration
}

// DefaultAddress is on loopback.
const DefaultAddress = "127.0.0.1:8000"

// DefaultLimits are those of the zero Options.
var DefaultLimits = Limits{
	BodyBytes: 4 << 20, Items: 1024, Nodes: 100_000, Edges: 500_000, Queue: 2048, Batch: 32, Connections: 4096,
	Timeout: 10 * time.Second, ClientTimeout: 10 * time.Second,
}

const (
	mostDefaultWorkers = 8
	mostQueued         = 1 << 20
	mostOfAnyLimit     = 1 << 30 // keeps the numbers of nodes and edges within 32 bits
)

func (o Options) completed() Options {
	d := DefaultLimits
	o.Address, o.Workers = cmp.Or(o.Address, DefaultAddress), cmp.Or(o.Workers, min(runtime.GOMAXPROCS(0), mostDefaultWorkers))
	o.Limits = Limits{
		cmp.Or(o.BodyBytes, d.BodyBytes), cmp.Or(o.Items, d.Items), cmp.Or(o.Nodes, d.Nodes), cmp.Or(o.Edges, d.Edges),
		cmp.Or(o.Queue, d.Queue), cmp.Or(o.Batch, d.Batch), cmp.Or(o.Connections, d.Connections),
		cmp.Or(o.Timeout, d.Timeout), cmp.Or(o.ClientTimeout, d.ClientTimeout),
	}
	o.Logger = cmp.Or(o.Logger, slog.New(slog.DiscardHandler))
	return o
}

func (o Options) hasToken() bool { return o.Token != "" || o.TokenFile != "" }

// Validate reports why the files cannot be served with these options. It opens nothing.
func (o Options) Validate(paths ...string) error {
	o = o.completed()
	host, _, err := net.SplitHostPort(o.Address)
	switch {
	case err != nil:
		return fmt.Errorf("--listen takes HOST:PORT, such as %s, not %q", DefaultAddress, o.Address)
	case !isLoopback(host) && !o.hasToken() && !o.NoAuth:
		return fmt.Errorf("other machines could reach %q; give --token-file, or --no-auth to answer anyone", o.Address)
	case o.hasToken() && o.NoAuth:
		return errors.New("--no-auth cannot go with a token")
	case (o.CertFile == "") != (o.KeyFile == ""):
		return errors.New("TLS needs both --tls-cert and --tls-key")
	case min(o.Workers, o.BodyBytes, o.Items, o.Nodes, o.Edges, o.Queue, o.Batch, o.Connections) < 0 || min(o.Timeout, o.ClientTimeout, o.DrainDelay) < 0:
		return errors.New("no limit or time can be negative")
	case o.Queue > mostQueued || max(o.BodyBytes, o.Items, o.Nodes, o.Edges) > mostOfAnyLimit:
		return fmt.Errorf("--max-queue can be at most %d, and the limits on a request %d", mostQueued, mostOfAnyLimit)
	case len(paths) == 0:
		return errors.New("there is no model to serve")
	}
	pathOf := map[string]string{}
	for _, path := range paths {
		name := nameOf(path)
		if strings.Trim(name, ".") == "" || strings.ContainsFunc(name, unicode.IsControl) {
			return fmt.Errorf("%q cannot name a model in a URL; rename the file", path)
		} else if other, taken := pathOf[name]; taken {
			return fmt.Errorf("%s and %s would both be named %q; rename one", other, path, name)
		}
		pathOf[name] = path
	}
	return nil
}

// nameOf returns UTF-8, as Prometheus requires of a label.
func nameOf(path string) string {
	return strings.ToValidUTF8(strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)), "_")
}

func isLoopback(host string) bool {
	return strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback()
}
