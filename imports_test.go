package graphfold_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

func TestTheLibraryLinksOnlySmallModules(t *testing.T) {
	listed, err := exec.Command("go", "list", "-deps", "-f", "{{with .Module}}{{if not .Main}}{{.Path}}{{end}}{{end}}", ".", "./screen", "./pyg").Output()
	if err != nil {
		t.Fatal(err)
	}
	allowed := []string{
		"github.com/edsrzf/mmap-go", "github.com/gofrs/flock", "github.com/klauspost/compress", "github.com/zeebo/xxh3", "go.yaml.in/yaml/v3",
		"golang.org/x/sys", "golang.org/x/text", "gonum.org/v1/gonum",
	}
	if modules := slices.Compact(slices.Sorted(strings.FieldsSeq(string(listed)))); !slices.Equal(modules, allowed) {
		t.Errorf("loading and predicting link %q; docs/library.md promises %q", modules, allowed)
	}
}
