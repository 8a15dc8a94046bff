// Package junit writes test results as the JUnit XML that CI servers read.
package junit

import (
	"encoding/xml"
	"fmt"
	"io"
	"time"
)

// A Suite is a named group of cases, such as those of one file.
type Suite struct {
	Name  string
	Cases []Case
}

// A Status is how a case ended.
type Status int

// The statuses.
const (
	Passed Status = iota
	Failed
	Skipped
)

// A Case is one result.
type Case struct {
	Name    string
	Status  Status
	Message string // one line: why it failed or was skipped
	Detail  string // the evidence; for a case that passed, its output
	Time    time.Duration
}

type totals struct {
	Tests    int     `xml:"tests,attr"`
	Failures int     `xml:"failures,attr"`
	Errors   int     `xml:"errors,attr"` // always 0, but schemas require it
	Skipped  int     `xml:"skipped,attr"`
	Time     seconds `xml:"time,attr"`
}

type documentXML struct {
	XMLName xml.Name `xml:"testsuites"`
	totals
	Suites []suiteXML `xml:"testsuite"`
}

type suiteXML struct {
	Name string `xml:"name,attr"`
	totals
	Cases []caseXML `xml:"testcase"`
}

type caseXML struct {
	Name    string     `xml:"name,attr"`
	Class   string     `xml:"classname,attr"`
	Time    seconds    `xml:"time,attr"`
	Failure *reasonXML `xml:"failure"`
	Skipped *reasonXML `xml:"skipped"`
	Output  string     `xml:"system-out,omitempty"`
}

type reasonXML struct {
	Message string `xml:"message,attr"`
	Detail  string `xml:",chardata"`
}

type seconds time.Duration

func (s seconds) MarshalText() ([]byte, error) {
	return fmt.Appendf(nil, "%.3f", time.Duration(s).Seconds()), nil
}

func (t *totals) add(c Case) {
	t.Tests++
	t.Time += seconds(c.Time)
	switch c.Status {
	case Failed:
		t.Failures++
	case Skipped:
		t.Skipped++
	}
}

// Write writes the suites as one document. Characters that XML cannot hold
// become U+FFFD.
func Write(w io.Writer, suites ...Suite) error {
	var document documentXML
	for _, suite := range suites {
		out := suiteXML{Name: suite.Name}
		for _, c := range suite.Cases {
			document.add(c)
			out.add(c)
			out.Cases = append(out.Cases, c.element(suite.Name))
		}
		document.Suites = append(document.Suites, out)
	}
	body, err := xml.MarshalIndent(document, "", "  ")
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, body)
	return err
}

func (c Case) element(class string) caseXML {
	out := caseXML{Name: c.Name, Class: class, Time: seconds(c.Time)}
	switch c.Status {
	case Failed:
		out.Failure = &reasonXML{c.Message, c.Detail}
	case Skipped:
		out.Skipped = &reasonXML{c.Message, c.Detail}
	default:
		out.Output = c.Detail
	}
	return out
}
