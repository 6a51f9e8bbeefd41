package table

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/graphfold/graphfold/internal/unpack"
)

// Open opens the table in a file, or on standard input if path is "-".
func Open(path string, opts Options) (*Reader, error) {
	if path == "-" {
		return NewReader(os.Stdin, "standard input", opts)
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	r, err := NewReader(f, path, opts)
	if err != nil {
		f.Close()
		return nil, err
	}
	r.closers = slices.Insert(r.closers, 0, io.Closer(f))
	return r, nil
}

// NewReader reads as far as the first 20 rows of a table, to learn its layout.
// Its first bytes tell its format; name only hints at the separator.
func NewReader(stored io.Reader, name string, opts Options) (*Reader, error) {
	plain, packed, err := decompress(stored)
	if err != nil {
		return nil, ReadError(name, err)
	}
	r := &Reader{Name: name, closers: []io.Closer{plain}, decimalMark: '.'}
	if packed && opts.Unpacked != nil {
		plain = opts.Unpacked(plain)
		r.closers = append(r.closers, plain)
	}
	if err := r.start(stored, plain, opts); err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

func (r *Reader) start(stored, plain io.Reader, opts Options) error {
	buffered := bufio.NewReader(plain)
	magic, err := peekMagic(buffered)
	if err != nil {
		return ReadError(r.Name, err)
	}
	if pkg, isBinary := packageOfMagic[magic]; isBinary {
		return r.startBinary(pkg, stored, buffered, opts)
	}
	text := &scanner{in: buffered}
	if magic >= "\xef" { // only then can it be a byte order mark, and worth another copy of every byte
		text.in = asUTF8(buffered)
	}
	if text.setSeparator(opts.Separator); opts.Separator == 0 {
		text.chooseSeparator(Extension(r.Name))
	}
	r.source, r.Separator = text, text.separator
	return r.findHeader(opts)
}

// Decompress unpacks a stream that is in gzip or zstd, and passes any other
// through. It fails at over 1 GiB plus 256 times the bytes read so far. Closing the result does not close r.
func Decompress(r io.Reader) (io.ReadCloser, error) {
	plain, _, err := decompress(r)
	return plain, err
}

func decompress(r io.Reader) (plain io.ReadCloser, packed bool, err error) {
	stored := &unpack.Counter{R: r}
	buffered := bufio.NewReaderSize(stored, readBytes)
	magic, err := peekMagic(buffered)
	switch {
	case err != nil:
		return nil, false, err
	case strings.HasPrefix(magic, "\x1f\x8b"):
		if plain, err = gzip.NewReader(buffered); err != nil {
			return nil, false, err
		}
	case magic == "\x28\xb5\x2f\xfd" || magic == "\x50\x2a\x4d\x18": // pzstd begins with a frame to be skipped
		decoder, err := zstd.NewReader(buffered, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindowBytes))
		if err != nil {
			return nil, false, err
		}
		plain = decoder.IOReadCloser()
	default:
		return io.NopCloser(buffered), false, nil
	}
	return struct {
		io.Reader
		io.Closer
	}{unpack.Bounded(plain, func() int64 { return unpack.Limit(stored.Bytes) }), plain}, true, nil
}

func peekMagic(r *bufio.Reader) (string, error) {
	magic, err := r.Peek(4)
	if err == io.EOF {
		err = nil
	}
	return string(magic), err
}

// Extension returns a file's extension in lower case, looking past .gz and .zst.
func Extension(name string) string {
	name = strings.ToLower(name)
	if ext := filepath.Ext(name); ext == ".gz" || ext == ".zst" || ext == ".zstd" {
		name = strings.TrimSuffix(name, ext)
	}
	return filepath.Ext(name)
}

// ReadError says that a file could not be read, and why.
func ReadError(name string, err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		return fmt.Errorf("%s: the file is cut off: %w", name, err)
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("%s: cannot read: %w", name, err)
}

// randomAccess returns stored itself if it is a file that begins as plain does,
// and so is not compressed. Otherwise it reads plain into memory.
func randomAccess(stored io.Reader, plain *bufio.Reader) (*io.SectionReader, error) {
	if f, ok := stored.(*os.File); ok {
		magic, _ := peekMagic(plain)
		start := make([]byte, len(magic))
		if info, err := f.Stat(); err == nil && info.Mode().IsRegular() {
			if _, err := f.ReadAt(start, 0); err == nil && string(start) == magic {
				return io.NewSectionReader(f, 0, info.Size()), nil
			}
		}
	}
	all, err := io.ReadAll(io.LimitReader(plain, maxHeldBytes+1))
	if len(all) > maxHeldBytes {
		err = fmt.Errorf("it is packed or piped, and larger than the limit of %d bytes for that; give it as a plain file", maxHeldBytes)
	}
	return io.NewSectionReader(bytes.NewReader(all), 0, int64(len(all))), err
}
