package ranks_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/graphfold/graphfold/internal/ranks"
	"github.com/graphfold/graphfold/internal/rankstest"
)

func TestShardsHoldEachRowOnceAndInOrder(t *testing.T) {
	for _, rows := range [][]int32{nil, {7}, {1, 2, 3, 4, 5, 6, 7}} {
		for _, got := range rankstest.Run(3, func(g *ranks.Group) []int32 { return ranks.Concat(g, ranks.Cut(g.Shard(), rows)) }) {
			if !slices.Equal(got, rows) {
				t.Errorf("got %v, want %v", got, rows)
			}
		}
	}
}

func TestAllRanksLearnOfOnesTrouble(t *testing.T) {
	for _, got := range rankstest.Run(3, func(g *ranks.Group) string {
		return fmt.Sprint(g.Agree("this", "same"), g.Agree("that", fmt.Sprint(g.Rank()/2)), g.LeadersError(errors.New(fmt.Sprint("of ", g.Rank()))))
	}) {
		if want := "<nil> ranks 0 and 2 differ in that of 0"; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestOnlyAShardThatExistsIsRead(t *testing.T) {
	for text, good := range map[string]bool{"0/1": true, "7/8": true, "8/8": false, "0/0": false, "-1/2": false, "3": false, "1/2/3": false} {
		if err := new(ranks.Shard).UnmarshalText([]byte(text)); (err == nil) != good {
			t.Errorf("%s: %v", text, err)
		}
	}
}
