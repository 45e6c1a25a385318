package openioc

import "encoding/xml"

// current is the root of version 1.1, and old that of 1.0.
type current struct {
	XMLName xml.Name `xml:"http://openioc.org/schemas/OpenIOC_1.1 OpenIOC"`
	identity
	Published  string        `xml:"published-date,attr"`
	Metadata   metadata      `xml:"metadata"`
	Criteria   indicator     `xml:"criteria>Indicator"`
	Parameters parameterList `xml:"parameters"`
}

type old struct {
	XMLName xml.Name `xml:"http://schemas.mandiant.com/2010/ioc ioc"`
	identity
	metadata
	Criteria indicator `xml:"definition>Indicator"`
}

type identity struct {
	ID       string `xml:"id,attr"`
	Modified string `xml:"last-modified,attr"`
}

type metadata struct {
	Title       string `xml:"short_description"`
	Description string `xml:"description"`
	Keywords    string `xml:"keywords"`
	Author      string `xml:"authored_by"`
	Date        string `xml:"authored_date"`
	Links       struct {
		All []link `xml:"link"`
	} `xml:"links"`
}

type link struct {
	Relation string `xml:"rel,attr"`
	Address  string `xml:"href,attr"`
	Title    string `xml:"title,attr"`
	Text     string `xml:",chardata"`
}

// newLink repeats the address as text for 1.0, whose editors show only that.
func newLink(address, title string, isOld bool) link {
	l := link{Relation: "report", Address: address, Title: title}
	if isOld {
		l.Text = address
	}
	return l
}

type indicator struct {
	ID       string      `xml:"id,attr"`
	Operator string      `xml:"operator,attr"`
	Items    []item      `xml:"IndicatorItem"`
	Groups   []indicator `xml:"Indicator"`
}

type item struct {
	ID           string `xml:"id,attr"`
	Condition    string `xml:"condition,attr"`
	PreserveCase string `xml:"preserve-case,attr,omitempty"`
	Negate       string `xml:"negate,attr,omitempty"`
	Context      struct {
		Document string `xml:"document,attr"`
		Search   string `xml:"search,attr"`
		Type     string `xml:"type,attr"`
	}
	Content content
	Comment string `xml:",omitempty"`
}

type content struct {
	Type  string `xml:"type,attr"`
	Value string `xml:",chardata"`
}

type parameterList struct {
	All []parameter `xml:"param"`
}

type parameter struct {
	ID     string  `xml:"id,attr"`
	Target string  `xml:"ref-id,attr"`
	Name   string  `xml:"name,attr"`
	Value  content `xml:"value"`
}
