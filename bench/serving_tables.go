//go:build linux

package main

import (
	"context"
	"math"
	"slices"

	"github.com/graphfold/graphfold/compress"
)

const onePercent = 0.01

var (
	gcn, sage, gcnAndSAGE = []string{"gcn"}, []string{"sage"}, []string{"gcn", "sage"}
	scoreAndSize          = []string{"\t%.2f", " (%.2f)"}
)

// The paper's rows are from the appendix of Si, Yu, Rawat, Hsieh and Kumar, ICLR 2023.
var servingTables = []servingTable{{
	name: "codes", title: "Codes at the validation agreement of VNG with 1% of the nodes", models: gcnAndSAGE, everySeed: true, run: codesBesideVNG,
	header:  "VNG's rank\tVNG, kB\tcodes, kB\tratio\tVNG's test agreement\tcodes'",
	formats: []string{"\t%.0f", "\t%.0f", "\t%.1f", "\t%.1f~", "\t%.1f", "\t%.1f"},
}, {
	name: "default", title: "The default bundle", models: gcnAndSAGE, everySeed: true, run: defaultBundle,
	header:  "full, kB\tbundle, kB\tratio\tweights, kB\tids, kB\tfile, kB\tfull graph's test accuracy\tpoints lost\twith no graph\tagreement",
	formats: []string{"\t%.0f", "\t%.1f", "\t%.0f~", "\t%.0f", "\t%.0f", "\t%.0f", "\t%.1f", "\t%.2f~", "\t%.1f", "\t%.1f"},
}, {
	name: "5", title: "Table 5: ablations, as test accuracy (MB)", models: gcn,
	header: "plain k-means\tany rank\trank 512\t128\t32\t8", formats: slices.Repeat(scoreAndSize, 6),
	paper: []string{"the paper, ogbn-arxiv\t66.57 (4.2)\t67.15 (4.2)\t67.14 (4.6)\t67.07 (1.4)\t66.48 (1.1)\t66.25 (1.0)"},
	run: variants(compress.Options{Rank: compress.AnyRank, Unweighted: true}, compress.Options{Rank: compress.AnyRank},
		compress.Options{Rank: 512}, compress.Options{Rank: 128}, compress.Options{Rank: 32}, compress.Options{Rank: 8}),
}, {
	name: "6", title: "Table 6: low rank against pruning, as test accuracy (MB)", models: gcn,
	header: "rank 512\t8\t90% pruned\t40%\t10%", formats: slices.Repeat(scoreAndSize, 5),
	paper: []string{"the paper, ogbn-arxiv\t67.14 (4.6)\t66.25 (1.0)\t58.89 (1.4)\t62.70 (4.4)\t66.72 (6.4)"},
	run:   variants(compress.Options{Rank: 512}, compress.Options{Rank: 8}, compress.Options{Prune: 0.9}, compress.Options{Prune: 0.4}, compress.Options{Prune: 0.1}),
}, {
	name: "7", title: "Table 7: the baselines, as test accuracy (size over VNG's)", models: sage, run: baselines,
	header: "full\tsvd\tsparse\trandom\tdegree\tkmeans\tvng\tcodes", formats: slices.Repeat(scoreAndSize, 8),
	paper: []string{"the paper, ogbn-arxiv\t69.59 (37.5)\t59.1 (5.8)\t56.3 (4.5)\t57.2 (1.0)\t62.6 (1.3)\t57.6 (1.0)\t65.9 (1.0)\t"},
}, {
	name: "8", title: "Table 8: seconds to answer for the validation and test nodes together", models: gcn, run: answerTimes,
	header: "full\tvng, 1%\tvng, 5%\tcodes", formats: slices.Repeat([]string{"\t%.3f"}, 4),
	paper: []string{
		"the paper, ogbn-arxiv\t1.28\t0.57\t1.17\t", "the paper, Reddit\t20.6\t1.64\t12.08\t", "the paper, ogbn-products\t8.351\t2.95\t7.64\t",
		"the paper, Amazon2M, at 0.1% and 0.5%\t65.24\t13.88\t16.38\t",
	},
}, {
	name: "9", title: "Table 9: test accuracy when nodes arrive one by one", models: gcn, run: oneByOne,
	header: "nodes kept\tfull\tvng\trandom\tdegree\tkmeans\tcodes", formats: append([]string{"\t%.0f%%"}, slices.Repeat([]string{"\t%.2f"}, 6)...),
	paper: []string{
		"the paper, ogbn-arxiv\t5%\t68.35\t67.84\t58.57\t63.95\t57.75\t", "the paper, Reddit\t15%\t92.75\t91.98\t81.02\t87.04\t83.07\t",
		"the paper, ogbn-products\t10%\t86.95\t86.18\t76.37\t80.09\t74.73\t",
	},
}}

func percent[T ~float64](share T) float64 { return 100 * float64(share) }
func kB(bytes int) float64                { return float64(bytes) / 1e3 }

// codesBesideVNG gives VNG the smallest rank within 0.2 points of its best validation agreement.
func codesBesideVNG(s *study) []float64 {
	ranks, best := []int{1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 256, 512}, 0.0
	var tried []*compress.Result
	for _, rank := range ranks {
		tried = append(tried, s.bundle(compress.Options{Method: compress.VNG, Ratio: onePercent, Rank: rank}))
		best = max(best, percent(tried[len(tried)-1].Own.ValidAgreement))
	}
	i := slices.IndexFunc(tried, func(r *compress.Result) bool { return percent(r.Own.ValidAgreement) >= best-0.2 })
	vng := tried[i]
	codes := s.bundle(compress.Options{Agreement: float64(vng.Own.ValidAgreement)})
	return []float64{float64(ranks[i]), kB(vng.Bytes), kB(codes.Bytes), kB(vng.Bytes) / kB(codes.Bytes), percent(vng.Own.Agreement), percent(codes.Own.Agreement)}
}

func defaultBundle(s *study) []float64 {
	r := s.bundle(compress.Options{})
	return []float64{
		kB(r.FullBytes), kB(r.Bytes), kB(r.FullBytes) / kB(r.Bytes), kB(r.Weights), kB(r.IDs), kB(r.File),
		percent(r.Full.Test), percent(r.Full.Test - r.Own.Test), percent(r.Full.Test - r.Alone.Test), percent(r.Own.Agreement),
	}
}

func variants(all ...compress.Options) func(*study) []float64 {
	return func(s *study) (figures []float64) {
		for _, opts := range all {
			opts.Method, opts.Ratio = compress.VNG, onePercent
			r := s.bundle(opts)
			figures = append(figures, percent(r.Own.Test), kB(r.Bytes)/1e3)
		}
		return figures
	}
}

// baselines gives svd and sparse about the multiples of VNG's size that they have in the paper.
func baselines(s *study) (figures []float64) {
	vng := s.bundle(compress.Options{Method: compress.VNG, Ratio: onePercent})
	share := kB(vng.Bytes) / kB(vng.FullBytes)
	for _, opts := range []compress.Options{
		{Method: compress.Full}, {Method: compress.SVD, Ratio: min(5.8*share, 1)}, {Method: compress.Sparse, Ratio: min(4.5*share, 1)},
		{Method: compress.Random, Ratio: onePercent}, {Method: compress.Degree, Ratio: onePercent}, {Method: compress.KMeans, Ratio: onePercent},
		{Method: compress.VNG, Ratio: onePercent}, {},
	} {
		r := s.bundle(opts)
		figures = append(figures, percent(r.Own.Test), kB(r.Bytes)/kB(vng.Bytes))
	}
	return figures
}

// answerTimes keeps the faster of two, and gives codes a fiftieth of the full graph's bytes.
func answerTimes(s *study) (figures []float64) {
	for _, opts := range []compress.Options{{Method: compress.Full}, {Method: compress.VNG, Ratio: onePercent}, {Method: compress.VNG, Ratio: 0.05}, {Ratio: 0.02}} {
		figures = append(figures, math.Min(s.bundle(opts).Elapsed.Seconds(), s.bundle(opts).Elapsed.Seconds()))
	}
	return figures
}

// oneByOne keeps the smallest of a few shares at which VNG is within a point on the validation nodes, or else the largest.
func oneByOne(s *study) []float64 {
	const sample = 3000
	var ratio float64
	for _, ratio = range []float64{onePercent, 0.05, 0.1, 0.15} {
		if r := s.bundle(compress.Options{Method: compress.VNG, Ratio: ratio}); percent(r.Full.Valid-r.Own.Valid) <= 1 {
			break
		}
	}
	figures := []float64{percent(ratio)}
	for _, method := range []compress.Method{compress.Full, compress.VNG, compress.Random, compress.Degree, compress.KMeans, compress.Codes} {
		opts := compress.Options{Method: method}
		if method.CountsNodes() {
			opts.Ratio = ratio
		}
		figures = append(figures, percent(must(s.OneByOne(context.Background(), s.bundle(opts).Bundle, sample))))
	}
	return figures
}
