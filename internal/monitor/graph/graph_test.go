package graph

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/stormhost/stormhost/topology"
)

func TestIDsStayText(t *testing.T) {
	for _, c := range []struct{ id, mermaid, dot string }{
		{"word-count_2.x", `"word-count_2.x"`, `"word-count_2.x"`},
		{"end", `"end"`, `"end"`},
		{"größe 語", `"größe 語"`, `"größe 語"`},
		{`a"] --> b["`, `"a#34;#93; #45;#45;#62; b#91;#34;"`, `"a\"] --> b[\""`},
		{"<b>&lt;", `"#60;b#62;#38;lt#59;"`, `"<b>&amp;lt;"`},
		{"`_a_` $$x$$", `"#96;#95;a#95;#96; #36;#36;x#36;#36;"`, "\"`_a_` $$x$$\""},
		{"fa:fa-car", `"fa#58;fa-car"`, `"fa:fa-car"`},
		{"1. %%{", `"1#46; #37;#37;#123;"`, `"1. %%{"`},
		{`\N\`, `"#92;N#92;"`, `"\\N\\"`},
		{"a\n\x1b", `"a#92;n#92;x1b"`, `"a\\n\\x1b"`},
	} {
		topo := topology.New(c.id)
		topo.Bolt(c.id, nil)
		assert.Equal(t, "flowchart LR\n  n1["+c.mermaid+"]\n", Mermaid(topo))
		assert.Contains(t, DOT(topo), "\n  n1 [label="+c.dot+"];\n")
		assert.True(t, strings.HasPrefix(DOT(topo), "digraph "+c.dot+" {\n"), DOT(topo))
	}
}

func TestAReplacedSubscriptionIsNotDrawn(t *testing.T) {
	topo := topology.New("t")
	topo.Spout("a", nil).Outputs("x", "y")
	topo.Bolt("b", nil).Shuffle("a").Fields("a", "x", "y").
		Subscribe("b", "again", topology.Grouping{Type: topology.LocalOrShuffle})

	assert.Equal(t, `flowchart LR
  n1(["a"])
  n2["b"]
  n1 -->|"fields(x, y)"| n2
  n2 -->|"again: local or shuffle"| n2
`, Mermaid(topo))
}
