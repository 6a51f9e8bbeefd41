package xlsx

import (
	"archive/zip"
	"bufio"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/klauspost/compress/flate"
	"golang.org/x/net/html/charset"

	"github.com/graphfold/graphfold/table"
)

// parts are the files in a workbook's zip, as ECMA-376, part 2, lays them out.
type parts map[string]*zip.File

// partKey allows for writers that differ in letter case and in slashes.
func partKey(name string) string {
	return strings.ToLower(path.Join("/", strings.ReplaceAll(name, `\`, "/")))
}

func openParts(file *io.SectionReader) (parts, error) {
	archive, err := zip.NewReader(file, file.Size())
	if err != nil {
		return nil, err
	}
	archive.RegisterDecompressor(zip.Deflate, flate.NewReader)
	all, most := parts{}, table.MostUnpacked(file.Size())
	left := uint64(most)
	for _, part := range archive.File {
		if part.UncompressedSize64 > left {
			return nil, fmt.Errorf("its %d bytes unpack to more than the limit of %d", file.Size(), most)
		}
		all[partKey(part.Name)], left = part, left-part.UncompressedSize64
	}
	return all, nil
}

func (p parts) has(name string) bool { return p[partKey(name)] != nil }

// elements streams one part.
type elements struct {
	*xml.Decoder
	io.Closer
	*source
}

// source is what a decoder reads, a byte at a time.
type source struct {
	raw     *bufio.Reader
	recoded bool // it is not in UTF-8, so the decoder reads it ahead
	drained bool
}

// ahead returns some of the bytes that the decoder would read next, as a rule a few rows' worth.
func (s *source) ahead() []byte {
	if s.recoded {
		return nil
	}
	if !s.drained && s.raw.Buffered() < s.raw.Size()/2 {
		_, err := s.raw.Peek(s.raw.Size()) // a zip's member gives any error again
		s.drained = err != nil
	}
	text, _ := s.raw.Peek(s.raw.Buffered())
	return text
}

func (p parts) open(name string) (elements, error) {
	if !p.has(name) {
		return elements{}, fmt.Errorf("the part %q is missing", name)
	}
	content, err := p[partKey(name)].Open()
	if err != nil {
		return elements{}, err
	}
	const mostAhead = 256 << 10
	from := &source{raw: bufio.NewReaderSize(content, int(min(p[partKey(name)].UncompressedSize64, mostAhead)))}
	decoder := xml.NewDecoder(from.raw)
	decoder.CharsetReader = func(label string, in io.Reader) (io.Reader, error) {
		from.recoded = true
		return charset.NewReaderLabel(label, in)
	}
	return elements{decoder, content, from}, nil
}

// next moves into the next element of that name, at any depth. It returns io.EOF only at the end of a sound part.
func (e elements) next(name string) (xml.StartElement, error) {
	for {
		token, err := e.Token()
		if start, ok := token.(xml.StartElement); err != nil || ok && start.Name.Local == name {
			return start, err
		}
	}
}

// children calls use for each child of the current element. That must read to the child's end.
func (e elements) children(use func(xml.StartElement) error) error {
	for {
		token, err := e.Token()
		switch token := token.(type) {
		case xml.StartElement:
			err = use(token)
		case xml.EndElement:
			return nil
		}
		if err != nil {
			return err
		}
	}
}

// appendContent reads to the end of an element that holds only text.
func (e elements) appendContent(text []byte) ([]byte, error) {
	for {
		token, err := e.Token()
		switch token := token.(type) {
		case xml.CharData:
			text = append(text, token...)
		case xml.StartElement:
			err = fmt.Errorf("a value holds the element %.40q", token.Name.Local)
		case xml.EndElement:
			return text, nil
		}
		if err != nil {
			return nil, err
		}
	}
}

func attribute(start xml.StartElement, name string) string {
	for _, a := range start.Attr {
		if a.Name.Local == name && a.Name.Space == "" {
			return a.Value
		}
	}
	return ""
}

// each calls use in every element of that name. It reads the whole part, whose checksum comes at the end.
func (p parts) each(part, name string, use func(elements, xml.StartElement) error) error {
	e, err := p.open(part)
	if err != nil {
		return err
	}
	defer e.Close()
	for err == nil {
		var start xml.StartElement
		if start, err = e.next(name); err == nil {
			err = use(e, start)
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return fmt.Errorf("%s: %w", part, err)
}

func (p parts) decode(part, root string, into any) error {
	return p.each(part, root, func(e elements, start xml.StartElement) error { return e.DecodeElement(into, &start) })
}

// links returns the parts that one refers to, by their ids and by their types, such as "styles". The zip itself is "".
func (p parts) links(from string) (byID, byType map[string]string, err error) {
	byID, byType = map[string]string{}, map[string]string{}
	dir, name := path.Split(from)
	err = p.each(dir+"_rels/"+name+".rels", "Relationship", func(_ elements, link xml.StartElement) error {
		target := attribute(link, "Target")
		if !path.IsAbs(target) {
			target = dir + target
		}
		byID[attribute(link, "Id")], byType[path.Base(attribute(link, "Type"))] = target, target
		return nil
	})
	return byID, byType, err
}
