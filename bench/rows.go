package main

// otherShapes is the section with the most rows. It has a round less than the others.
const otherShapes = "Other shapes"

// rows lists every row, in the order in which they run.
func rows() []row {
	var all []row
	section := func(title string, rows ...row) {
		for _, r := range rows {
			r.section = title
			all = append(all, r)
		}
	}
	of := func(measure func(*bench) []line, names ...string) row { return row{names: names, measure: measure} }
	tenAndTwo, two := bothAdapters(10, 2), bothAdapters(2, 2)
	apacheOrCeiling, onStorm := entry{"/apache", apache, 2, true}, entry{"/on-storm", shipped, 1, false}
	scripts := []entry{{"/ours", ours, 10, true}, apacheOrCeiling, onStorm}

	section("Start",
		of(measureStart, "start"),
		of(measureFilter, "filter"),
		of(measureValidate, "validate"),
		row{names: []string{"streamparse"}, measure: measureStreamparse, needs: []program{virtualenv}},
	)
	section("Word count",
		of(measureCounts, "counts"),
		race{"split/py", "words/s, storm.py", headline, []entry{{"/ours", ours, 10, false}, apacheOrCeiling, onStorm}}.row(),
		race{"split/pystorm", "words/s, pystorm", wordCount(venvPython, "split_pystorm.py").needing(virtualenv), []entry{{"", apache, 2, true}}}.row(),
		race{"split/js", "words/s, storm.js", wordCount("node", "split.js"), scripts}.row(),
		race{"split/rb", "words/s, storm.rb", wordCount("ruby", "split.rb"), scripts}.row(),
		race{"split/go", "words/s, a child made with shell.Serve", wordCount(embeddedBin, "--serve").needing(embedded), []entry{{"", ours, 10, true}}}.row(),
		race{"in-process", "words/s, Go bolts beside Java bolts", inProcess, []entry{{"", ours, 2, false}}}.row(),
		of(measureLightLoad, "latency", "cpu/light", "cpu/idle"),
	)
	section("Memory and costs",
		of(measureMemory, "memory/100k", "memory/10M", "scale/time", "scale/memory"),
		of(measureSafety, "cost/safety"),
		of(measureHTTP, "cost/http"),
		row{names: []string{"library/rate", "library/cpu", "library/allocations", "library/locks"}, measure: measureLibrary, needs: []program{embedded}},
	)
	section(otherShapes,
		race{"all-children", "words/s, Python spout, split and count", pythonOnly, tenAndTwo}.row(),
		race{"exclamation", "tuples/s, one emit for each input", exclamation, tenAndTwo}.row(),
		race{"5-8-12", "words/s, 5 spouts, 8 splitters, 12 counters", manyChildren, tenAndTwo}.row(),
		race{"chain", "lines/s through a chain of 10 bolts", chain, two}.row(),
		race{"fan-out", "deliveries/s to 10 bolts", fanOut, two}.row(),
		race{"nested", "records/s, 1 KB nested", records(input{"nested", 150_000, nestedRecords}), two}.row(),
		race{"large", "tuples/s, 1 MB each", large(), two}.row(),
		race{"non-ascii", "words/s, non-ASCII text", headline.on(input{"non-ascii", 1_000_000, zipf(nonASCII, wordsPerLine)}), two}.row(),
		race{"distinct", "words/s, a million distinct keys", distinct(), two}.row(),
		race{"batching", "lines/s, 1,000 anchors an emit", batching, two}.row(),
		of(measureSlowTask, "slow-task"),
		of(measureCrowd, "crowd/start", "crowd/idle"),
	)
	section("Faults",
		measureKills(ours),
		measureKills(apache),
		of(measureGap, "gap"),
		of(measurePoison, "poison"),
		row{names: []string{"soak/host", "soak/children"}, measure: measureSoak, long: true},
	)
	section("Kafka", race{"kafka", "words/s from a topic", kafkaWordCount, tenAndTwo}.row())
	return all
}
