package conformance

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormhost/stormhost/internal/testenv"
	"github.com/stormhost/stormhost/shell"
)

// Hangs that are warnings, or known, use up a check's patience as failures do.
func TestACheckThatGaveUpIsNoPass(t *testing.T) {
	s, err := newSuite(t.Context(), shell.Command(testenv.Python(t), "-S", "testdata/broken.py", "bolt", "none"), Options{})
	require.NoError(t, err)
	defer s.closeChild()

	report := &Report{Results: []Result{s.result(*s.named(casePid))}}
	s.wasted = minPatience
	report.Results = append(report.Results, s.result(*s.named(caseAlive)))

	assert.Equal(t, Pass, report.Results[0].Status)
	assert.Contains(t, s.incomplete(report), "hung too often")
}
