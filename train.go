package graphfold

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/internal/atomicfile"
	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/model"
	"github.com/graphfold/graphfold/molecules"
	"github.com/graphfold/graphfold/nn"
	"github.com/graphfold/graphfold/train"
)

// The types of the package train that Train uses.
type (
	TrainOptions = train.Options
	TrainResult  = train.Result
)

// PresetFor names the preset that suits the data at a path.
func PresetFor(dataPath string) string {
	switch {
	case dataset.HoldsNodes(dataPath):
		return model.NodesPreset
	case molecules.Holds(dataPath):
		return model.MoleculesPreset
	}
	return model.DefaultPreset
}

// CheckpointPath returns where Train keeps its checkpoint while it works toward a model file.
func CheckpointPath(modelPath string) string { return beside(modelPath, "checkpoint") }

func beside(modelPath, role string) string {
	return strings.TrimSuffix(modelPath, ".safetensors") + "." + role + ".safetensors"
}

// Resumable returns how far the run toward a model file got: its checkpoint, or
// else the model that it finished with, or else nil. To resume, give it to Train
// as TrainOptions.From.
func Resumable(modelPath string) (*model.Checkpoint, error) {
	for _, path := range []string{CheckpointPath(modelPath), modelPath} {
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Size() > 0 {
			c, err := model.LoadCheckpoint(path)
			if err != nil {
				return nil, err
			}
			return &c, nil
		}
	}
	return nil, nil
}

// Train fits a model to the data at one path and saves it at another, which is
// left as it is until then. It keeps a checkpoint at CheckpointPath meanwhile,
// and will not write over one that it was not asked to resume.
//
// A run that diverges or fails to write its checkpoint saves its best model, beside any file
// that is already at the path, and returns both a result and an error.
func Train(ctx context.Context, dataPath, modelPath string, settings Settings, opts TrainOptions) (result *TrainResult, err error) {
	defer backend.Recover(&err) // of a wait for the other ranks
	var refused error
	if opts.Ranks.Leads() {
		opts.Checkpoint, refused = checkpointFor(dataPath, modelPath, settings, opts)
	}
	if err := opts.Ranks.LeadersError(refused); err != nil {
		return nil, err
	}
	result, stopped := readAndTrain(ctx, dataPath, settings, opts)
	if result == nil {
		if errors.Is(stopped, train.ErrDiverged) {
			stopped = fmt.Errorf("%w; no epoch was good, so nothing is saved", stopped)
		}
		return nil, stopped
	}
	defer opts.Ranks.Meet() // or another rank's error could end the job before the model is saved
	if !opts.Ranks.Leads() {
		return result, stopped
	}
	return save(result, stopped, modelPath, opts.Checkpoint)
}

// checkpointFor refuses a run whose files could not be written, or would destroy others.
func checkpointFor(dataPath, modelPath string, settings Settings, opts TrainOptions) (path string, err error) {
	_, unfit := model.Resolve(opts.Device, settings.Precision)
	if err := cmp.Or(unfit, CheckOutput(modelPath, ModelFile, dataPath)); err != nil {
		return "", err
	}
	if info, err := os.Stat(modelPath); err == nil && !info.Mode().IsRegular() { // nothing can lie beside a device
		return opts.Checkpoint, nil
	}
	path = CheckpointPath(modelPath)
	if _, err := os.Stat(path); err == nil && opts.From == nil {
		return "", fmt.Errorf("%s holds an unfinished run; go on with --resume, or delete it to start again", path)
	}
	return path, atomicfile.CheckWritable(path)
}

// save writes the model of a run, which may have been stopped, and removes its checkpoint if that is of no more use.
func save(result *TrainResult, stopped error, modelPath, checkpoint string) (*TrainResult, error) {
	if stopped != nil && kindAt(modelPath) != "" {
		modelPath = beside(modelPath, "last-good")
	}
	if err := result.Model.Save(modelPath); err != nil {
		return nil, errors.Join(stopped, err)
	}
	if stopped != nil {
		stopped = fmt.Errorf("%w; %s holds the last good weights, from epoch %d", stopped, modelPath, result.Model.Training.BestEpoch)
	}
	if stopped != nil && !errors.Is(stopped, train.ErrDiverged) {
		return result, stopped // an earlier checkpoint can still be resumed
	}
	if err := os.Remove(checkpoint); !errors.Is(err, fs.ErrNotExist) {
		stopped = errors.Join(stopped, err)
	}
	return result, stopped
}

func readAndTrain(ctx context.Context, dataPath string, settings Settings, opts TrainOptions) (*TrainResult, error) {
	if settings.Form != nn.ForNodes && molecules.Holds(dataPath) {
		read := settings.MoleculeOptions()
		read.Strict = opts.Strict
		data, err := molecules.Read(ctx, dataPath, read)
		if err != nil {
			return nil, err
		}
		return train.RunMolecules(ctx, data, settings, opts)
	}
	if settings.Form != nn.ForNodes && !dataset.HoldsNodes(dataPath) {
		data, err := dataset.Read(ctx, dataPath, settings.ReadOptions())
		if err != nil {
			return nil, err
		}
		return train.Run(ctx, data, settings, opts)
	}
	data, err := dataset.ReadNodes(ctx, dataPath, dataset.NodeOptions{
		Options: settings.ReadOptions(), Targets: settings.Targets, ID: settings.ID, Features: settings.Features, Ignore: settings.Ignore,
	})
	if err != nil {
		return nil, err
	}
	return train.RunNodes(ctx, data, settings, opts)
}
