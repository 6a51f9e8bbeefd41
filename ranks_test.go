package graphfold

import (
	"context"
	"errors"
	"path/filepath"
	"testing"

	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/internal/nodetest"
	"github.com/graphfold/graphfold/internal/ranks"
	"github.com/graphfold/graphfold/internal/rankstest"
	"github.com/graphfold/graphfold/model"
)

// interrupted is a link whose context has ended.
type interrupted struct{ ranks.Link }

func (interrupted) Sum([]float64) { panic(backend.Failure{Err: context.Canceled}) }

func TestAnInterruptedWaitForOtherRanksIsAnError(t *testing.T) {
	g := rankstest.Run(1, func(g model.Ranks) model.Ranks { return g })[0]
	g.Link = interrupted{g.Link}
	ctx, opts, path := t.Context(), RunOptions{Ranks: g}, filepath.Join(t.TempDir(), "out")
	forGraphs, forNodes := nodetest.Must(Load("testdata/v2/model.safetensors")), nodetest.Must(Load("testdata/v4/nodes.safetensors"))
	errorOf := func(_ any, err error) error { return err }
	for call, err := range map[string]error{
		"Train":    errorOf(Train(ctx, example, path, Settings{}, TrainOptions{Ranks: g})),
		"Predict":  errorOf(Predict(ctx, forGraphs, example, opts)),
		"Evaluate": errorOf(Evaluate(ctx, forGraphs, example, "", opts)),
		"Compress": errorOf(Compress(ctx, forNodes, "examples/accounts", "", path, CompressOptions{}, opts)),
	} {
		if !errors.Is(err, context.Canceled) {
			t.Errorf("%s: got %v", call, err)
		}
	}
}
