package model

// Training records how a model was made. It holds no times, so that one seed gives one file.
type Training struct {
	Settings  Settings `json:"settings"`
	Data      Source   `json:"data"`
	History   []Epoch  `json:"history"`
	BestEpoch int      `json:"best_epoch"` // from 1: the epoch whose weights the model has
	// Folds holds the test scores of a cross-validation's other models, and FoldSplit says how its folds were drawn.
	Folds     []Part `json:"folds,omitempty"`
	FoldSplit string `json:"fold_split,omitempty"`
}

// Valid returns the validation score of the best epoch, which is undefined before the first.
func (t Training) Valid() Number {
	if t.BestEpoch == 0 {
		return Undefined()
	}
	return t.History[t.BestEpoch-1].Valid
}

// RowsRatio returns folded rows over unfolded, as a mean of the epochs.
func (t Training) RowsRatio() (mean float64) {
	for _, epoch := range t.History {
		mean += epoch.RowsRatio / float64(len(t.History))
	}
	return mean
}

// ActivationBytes returns the most that any epoch kept for a backward pass.
func (t Training) ActivationBytes() (most int) {
	for _, epoch := range t.History {
		most = max(most, epoch.ActivationBytes)
	}
	return most
}

// Epoch is one pass over the training graphs.
type Epoch struct {
	Number          int     `json:"epoch"`
	Loss            float64 `json:"loss"`
	ValidLoss       Number  `json:"valid_loss"`
	Valid           Number  `json:"valid"`
	RowsRatio       float64 `json:"rows_ratio"`       // folded rows over unfolded, in all layers
	ActivationBytes int     `json:"activation_bytes"` // the most kept for a backward pass
}
