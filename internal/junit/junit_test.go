package junit_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/stormhost/stormhost/internal/junit"
)

func TestWriteCountsCasesAndKeepsTextAsText(t *testing.T) {
	var out strings.Builder
	require.NoError(t, junit.Write(&out,
		junit.Suite{Name: "a", Cases: []junit.Case{
			{Name: "passes", Detail: "note", Time: 1500 * time.Millisecond},
			{Name: "fails", Status: junit.Failed, Message: `"<&>"`, Detail: "</failure>]]>\x1b\xff"},
		}},
		junit.Suite{Name: "b", Cases: []junit.Case{{Name: "skips", Status: junit.Skipped, Message: "why"}}},
	))
	require.Equal(t, `<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="3" failures="1" errors="0" skipped="1" time="1.500">
  <testsuite name="a" tests="2" failures="1" errors="0" skipped="0" time="1.500">
    <testcase name="passes" classname="a" time="1.500">
      <system-out>note</system-out>
    </testcase>
    <testcase name="fails" classname="a" time="0.000">
      <failure message="&#34;&lt;&amp;&gt;&#34;">&lt;/failure&gt;]]&gt;`+"\uFFFD\uFFFD"+`</failure>
    </testcase>
  </testsuite>
  <testsuite name="b" tests="1" failures="0" errors="0" skipped="1" time="0.000">
    <testcase name="skips" classname="b" time="0.000">
      <skipped message="why"></skipped>
    </testcase>
  </testsuite>
</testsuites>
`, out.String())
}
