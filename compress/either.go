package compress

import (
	"fmt"

	"github.com/graphfold/graphfold/internal/tensorfile"
	"github.com/graphfold/graphfold/model"
)

// LoadAny reads a model, a checkpoint or a bundle. The last gives its model too, and the others no bundle.
func LoadAny(path string) (c model.Checkpoint, b *Bundle, err error) {
	file, err := tensorfile.Read(path)
	if err != nil {
		return c, nil, err
	}
	if file.Metadata["format"] != model.BundleFormat {
		c, err = model.CheckpointIn(file)
	} else if b, err = decode(file); err == nil {
		c.Model = b.Model
	}
	if err != nil {
		return model.Checkpoint{}, nil, fmt.Errorf("%s: %w", path, err)
	}
	return c, b, nil
}
