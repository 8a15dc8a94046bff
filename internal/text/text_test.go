package text

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestEscapeLeavesNothingForATerminalToObey(t *testing.T) {
	const hostile = "é\x1b[2J\r\u009b\u202e\xff\ta\n"
	assert.Equal(t, `é\x1b[2J\r\u009b\u202e\xff`+"\ta\n", Escape(hostile))
	assert.Equal(t, `é\x1b[2J\r\u009b\u202e\xff\ta\n`, EscapeLine(hostile))
}

func TestClipKeepsCharactersWhole(t *testing.T) {
	assert.Equal(t, "a... (4 more bytes)", Clip("aéé", 2))
	assert.Equal(t, "aé", Clip("aé", 3))
}

func TestSuggestOnlyWhatIsNear(t *testing.T) {
	assert.Equal(t, `; did you mean "lines"?`, Suggest("Line", []string{"count", "lines"}))
	assert.Empty(t, Suggest("kafka", []string{"count", "lines"}))
}
