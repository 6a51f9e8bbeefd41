package dataset

import (
	"archive/zip"
	"cmp"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/klauspost/compress/flate"

	"github.com/graphfold/graphfold/internal/unpack"
	"github.com/graphfold/graphfold/table"
)

// unzip returns the contents of a zip file that lies in f.
func (f folder) unzip(archive *zip.Reader, path string, size int64) folder {
	archive.RegisterDecompressor(zip.Deflate, flate.NewReader)
	return folder{
		ctx: f.ctx, fsys: archive, origin: path, dir: ".", zipBytes: size,
		mostUnpacked: f.unpackLimit(size),
	}
}

// unpackLimit bounds what comes of a packed file of that size, which lies in f.
func (f folder) unpackLimit(size int64) int64 { return cmp.Or(f.mostUnpacked, unpack.Limit(size)) }

// bounded holds the text of a file in gzip or zstd to the limit, which only reading it can check.
func (f file) bounded(plain io.Reader) io.Reader {
	var size int64
	if info, err := f.in.stat(f.name); err == nil {
		size = info.Size()
	}
	return unpack.Bounded(plain, func() int64 { return f.in.unpackLimit(size) })
}

// checkMember refuses a member of a zip file that claims more than its packed bytes can hold, or than the limit.
func (f file) checkMember(stored fs.File) error {
	const bestDeflateRatio = 1032
	info, err := stored.Stat()
	if err != nil {
		return err
	}
	member, zipped := info.Sys().(*zip.FileHeader)
	if !zipped {
		return nil
	}
	most := min(member.CompressedSize64, uint64(f.in.zipBytes))
	if member.Method != zip.Store {
		most *= bestDeflateRatio
	}
	if member.UncompressedSize64 > most {
		return fmt.Errorf("the zip file is damaged: it claims %d bytes here, and can hold at most %d", member.UncompressedSize64, most)
	}
	return f.checkUnpacked(info.Size())
}

func (f file) checkUnpacked(bytes int64) error {
	if f.in.zipBytes == 0 || bytes <= f.in.mostUnpacked {
		return nil
	}
	return fmt.Errorf("it unpacks to %d bytes, and the limit for so small an archive is %d; if it is sound, unzip it, or save it without compression", bytes, f.in.mostUnpacked)
}

// withArchive calls use with the contents of an npz file.
func (f file) withArchive(use func(folder) error) error {
	stored, err := f.open()
	if err != nil {
		return err
	}
	defer closeInput(stored)
	info, err := stored.Stat()
	if err != nil {
		return table.ReadError(f.path(), err)
	}
	seekable, ok := stored.(io.ReaderAt)
	if !ok { // a member of a zip file, which may be gigabytes
		unpacked, err := os.CreateTemp("", "graphfold-*.npz")
		if err == nil {
			defer os.Remove(unpacked.Name())
			defer closeInput(unpacked)
			_, err = io.Copy(unpacked, interruptible{f.in.ctx, stored})
		}
		if err != nil {
			return fmt.Errorf("%s: cannot unpack it into a temporary file: %w", f.path(), err)
		}
		seekable = unpacked
	}
	archive, err := zip.NewReader(seekable, info.Size())
	if err != nil {
		return damagedZip(f.path(), err)
	}
	return use(f.in.unzip(archive, f.path(), info.Size()))
}
