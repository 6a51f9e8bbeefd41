package graphfold_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/graphfold/graphfold"
)

func Example() {
	ctx, path := context.Background(), filepath.Join(os.TempDir(), fmt.Sprint("nci-", os.Getpid(), ".safetensors"))
	settings, err := graphfold.Preset("default")
	if err != nil {
		log.Fatal(err)
	}
	settings.Width, settings.Epochs = 16, 2
	result, err := graphfold.Train(ctx, "examples/nci", path, settings, graphfold.TrainOptions{})
	if err != nil {
		log.Fatal(err)
	}
	defer os.Remove(path)

	predictions, err := graphfold.Predict(ctx, result.Model, "examples/nci", graphfold.RunOptions{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Model.Task.Kind, predictions.Targets, len(predictions.Values))
	// Output: binary [lipophilic] 4991
}
