package protocol_test

import "testing"

// quirkyChild stands in for the adapters that cannot be installed.
const quirkyChild = "quirks/child.py "

func TestQuirksOfBolts(t *testing.T) {
	t.Parallel()
	scenarios := map[string]scenario{
		"crlf pretty":                  {},
		"nulls bare-anchor":            {},
		"no-task-ids":                  {},
		"early-pid wrapped":            {},
		"early-log":                    {says: []string{"warming up"}},
		"last-words":                   {says: []string{"Exiting"}},
		"spins-at-eof":                 {flags: "--grace 200ms"},
		"whole-reads":                  {input: series("w", 5000)},
		"odd frames":                   {input: "odd", says: []string{`{"not": ?"text"}`}},
		"ignores-heartbeats":           {grouping: "GLOBAL", saysOnce: []string{"it ignores heartbeats"}},
		"acks-heartbeats":              {grouping: "GLOBAL", saysOnce: []string{"it takes heartbeats for tuples"}},
		"no-heartbeats":                {input: "slow" + series("w", 20), restarts: 1, saysOnce: []string{"died of a heartbeat"}},
		"no-heartbeats with state":     {grouping: "GLOBAL", restarts: 1, never: []string{"state"}},
		"no-heartbeats declared":       {keys: "heartbeats: false", input: "slow a", never: []string{"."}},
		"no-heartbeats never-acks":     {keys: "acks: false", restarts: 1},
		"no-heartbeats logs-its-death": {input: "slow" + series("w", 20), restarts: 1, says: []string{`died of a heartbeat \(IndexError`}},
	}
	for quirks, s := range scenarios {
		if s.bolt = quirkyChild + quirks; s.input == "" {
			s.input = "a b c"
		}
		s.out = s.input
		scenarios[quirks] = s
	}
	play(t, scenarios, withOurs)
}

func TestQuirksOfSpouts(t *testing.T) {
	t.Parallel()
	scenarios := map[string]scenario{
		"needs-activate":                       {},
		"slow-activate":                        {},
		"no-sync-for-activate no-sync-for-ack": {},
		"early-pid crlf nulls":                 {},
		"surplus-sync":                         {says: []string{"KeyError"}},
		"dies-of-activate":                     {restarts: 1, saysOnce: []string{"died of activate"}},
		"dies-of-activate logs-its-death":      {restarts: 1},
		"dies-of-activate declared":            {keys: "activate: false"},
		"no-task-ids with no ackers":           {config: "topology.acker.executors: 0"},
		"raises logs-its-death":                {flags: "--restarts 0", exit: 1, says: []string{"crashed: KeyError: 'missing'"}},
	}
	for quirks, s := range scenarios {
		if s.spout = quirkyChild + "spout " + quirks; s.exit == 0 {
			s.out = "a b c"
		}
		scenarios[quirks] = s
	}
	play(t, scenarios, withOurs)
}
