package atomicfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// maxLinks is the longest chain of symbolic links that Linux follows.
const maxLinks = 40

// destination is where a path leads.
type destination struct {
	path     string
	existing fs.FileInfo // nil if nothing is there yet
	stream   bool        // it must be written in place
}

func locate(path string) (destination, error) {
	if path == "" {
		return destination{}, errors.New("the file name is empty")
	}
	existing, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return destination{}, err
	case existing.IsDir():
		return destination{}, errors.New("it is a folder")
	case !existing.Mode().IsRegular():
		return destination{path: path, existing: existing, stream: true}, nil
	}

	// Links are followed one at a time, since the last may point at a file yet to be made.
	for range maxLinks + 1 {
		written, name := filepath.Split(path)
		folder, err := filepath.EvalSymlinks(written + ".")
		if errors.Is(err, fs.ErrNotExist) {
			return destination{}, fmt.Errorf("folder %s: %w", filepath.Clean(written), fs.ErrNotExist)
		} else if err != nil {
			return destination{}, err
		}
		path = filepath.Join(folder, name)
		if existing != nil && listsDescriptors(folder) {
			return destination{path: path, existing: existing, stream: true}, nil
		}
		target, err := os.Readlink(path)
		if err != nil {
			return destination{path: path, existing: existing}, nil
		}
		if !filepath.IsAbs(target) {
			// Join would cancel a ".." against a name that may itself be a link.
			target = folder + string(filepath.Separator) + target
		}
		path = target
	}
	return destination{}, errors.New("too many symbolic links")
}

// listsDescriptors recognises where /dev/stdout leads. When the shell has
// redirected it, it looks like a regular file, but renaming over that file
// would cut it off from the descriptor.
func listsDescriptors(folder string) bool {
	return folder == "/dev/fd" || strings.HasPrefix(folder, "/proc/") && filepath.Base(folder) == "fd"
}
