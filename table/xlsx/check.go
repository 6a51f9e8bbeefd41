package xlsx

import (
	"archive/zip"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"golang.org/x/net/html/charset"

	"github.com/graphfold/graphfold/table"
)

// check reads all of a workbook once, because the library takes a damaged part for one that ends there.
func check(file *io.SectionReader) error {
	archive, err := zip.NewReader(file, file.Size())
	if err != nil {
		return err
	}
	most := table.MostUnpacked(file.Size())
	left := uint64(most)
	for _, part := range archive.File {
		if part.UncompressedSize64 > left {
			return fmt.Errorf("its %d bytes unpack to more than the limit of %d", file.Size(), most)
		}
		left -= part.UncompressedSize64
	}
	for _, part := range archive.File {
		if err := checkPart(part); err != nil {
			return fmt.Errorf("%s: %w", part.Name, err)
		}
	}
	return nil
}

func checkPart(part *zip.File) error {
	content, err := part.Open()
	if err != nil {
		return err
	}
	defer content.Close()
	if !strings.EqualFold(path.Dir(part.Name), "xl/worksheets") {
		_, err = io.CopyN(io.Discard, content, int64(part.UncompressedSize64)+1) // the checksum comes at the end
	}
	sheet := xml.NewDecoder(content)
	for sheet.CharsetReader = charset.NewReaderLabel; err == nil; {
		_, err = sheet.Token()
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}
