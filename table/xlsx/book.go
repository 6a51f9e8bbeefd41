package xlsx

import (
	"cmp"
	"encoding/xml"
	"io"
)

// book holds what the sheets of a workbook share.
type book struct {
	parts
	tabs      []tab
	partOf    map[string]string // by a tab's Link
	texts     []string          // cells give their places here
	showsDate []bool            // by style
	from1904  bool
}

// tab is a sheet as the workbook lists it.
type tab struct {
	Name  string `xml:"name,attr"`
	State string `xml:"state,attr"`
	Link  string `xml:"id,attr"`
}

func openBook(file *io.SectionReader) (*book, error) {
	p, err := openParts(file)
	if err != nil {
		return nil, err
	}
	_, top, err := p.links("")
	if err != nil {
		return nil, err
	}
	var listed struct {
		Tabs       []tab `xml:"sheets>sheet"`
		Properties struct {
			From1904 bool `xml:"date1904,attr"`
		} `xml:"workbookPr"`
	}
	main := top["officeDocument"]
	if err := p.decode(main, "workbook", &listed); err != nil {
		return nil, err
	}
	partOf, shared, err := p.links(main)
	if err != nil {
		return nil, err
	}
	b := &book{parts: p, tabs: listed.Tabs, partOf: partOf, from1904: listed.Properties.From1904}
	if styles := cmp.Or(shared["styles"], "xl/styles.xml"); p.has(styles) {
		b.showsDate, err = p.dateStyles(styles)
	}
	if texts := cmp.Or(shared["sharedStrings"], "xl/sharedStrings.xml"); err == nil && p.has(texts) {
		err = p.each(texts, "si", func(e elements, _ xml.StartElement) error {
			text, err := e.richText()
			b.texts = append(b.texts, text)
			return err
		})
	}
	return b, err
}
