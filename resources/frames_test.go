package resources_test

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/stormhost/stormhost/internal/testenv"
)

func TestEmitAsksForTaskIDsOnlyWhereTheyCanBeUsed(t *testing.T) {
	check := func(t *testing.T, program, script string) {
		c := start(t, extended, program, script)
		c.send(input(1))
		seen := map[any]int{}
		for f := c.next(); f.Command != "ack"; f = c.next() {
			require.Equal(t, "emit", f.Command, f.Msg)
			seen[f.Tuple[0]]++
			if asks := f.NeedTaskIDs == nil; asks {
				require.NotEqual(t, "dropped", f.Tuple[0], "after %v", seen)
				c.send("[7,8]")
			} else {
				require.NotEqual(t, "used", f.Tuple[0], "after %v", seen)
			}
		}
		require.Positive(t, seen["used"])
		require.Positive(t, seen["dropped"])
	}
	for ext, program := range interpreters {
		t.Run(ext, func(t *testing.T) {
			testenv.Need(t, program)
			check(t, program, "testdata/sites."+ext)
		})
	}
	for _, python := range otherPythons(t) {
		t.Run(filepath.Base(filepath.Dir(filepath.Dir(python))), func(t *testing.T) { check(t, python, "testdata/sites.py") })
	}
}

func TestImportingStormLeavesTheJSONPackageUnloaded(t *testing.T) {
	for _, python := range append(otherPythons(t), testenv.Python(t)) {
		out, err := exec.CommandContext(t.Context(), python, "-BS", "-c", "import sys, storm; assert 'json' not in sys.modules").CombinedOutput()
		require.NoError(t, err, "%s: %s", python, out)
	}
}

// otherPythons returns pyenv's interpreters from 3.8 on. Bytecode differs in each.
func otherPythons(t *testing.T) []string {
	var found []string
	for _, version := range []string{"3.[89].*", "3.[1-9][0-9].*"} {
		paths, err := filepath.Glob(filepath.Join(os.Getenv("HOME"), ".pyenv/versions", version, "bin/python"))
		require.NoError(t, err)
		found = append(found, paths...)
	}
	return found
}

func TestEachThreadGetsItsOwnTaskIDs(t *testing.T) {
	scenario(t, "Threads", extended, func(t *testing.T, c *child) {
		c.send(input(1))
		for answered := 0; answered < 800; {
			f := c.next()
			if len(f.Tuple) == 1 {
				c.send(fmt.Sprintf("[%v]", f.Tuple[0]))
				continue
			}
			require.Equal(t, []any{f.Tuple[0]}, f.Tuple[1])
			answered++
		}
	})
}

func TestValuesAreEncodedAtEmit(t *testing.T) {
	scenario(t, "Values", plain, func(_ *testing.T, c *child) {
		c.send(input(1))
		c.expect(
			emitted(`"anchors":[],"tuple":["before",[1]]`),
			emitted(`"anchors":[],"tuple":["refused"]`),
			emitted(`"anchors":[],"tuple":["\u00e9\ud83d\ude00\"\\\n",1.5,null,true]`))
	})
}

func TestShortTuplesAreEncodedLikeAnyOther(t *testing.T) {
	scenario(t, "Repeat", extended, func(t *testing.T, c *child) {
		for _, values := range []string{
			`[]`, `[""]`, `["\"\u00e9"]`, `[-7]`, `[null]`, `[["a"]]`, `["a",1]`, `["a",true]`, `["a",1.5]`, `["\n","\\"]`, `[1,"a"]`,
		} {
			c.send(`{"id":"1","comp":"a","stream":"s","task":3,"tuple":` + values + `}`)
			require.Equal(t, emitted(`"anchors":[],"tuple":`+values), c.nextText())
		}
	})
}

func TestNaNAndBigIntegersPass(t *testing.T) {
	scenario(t, "Echo", plain, func(t *testing.T, c *child) {
		values := "[NaN,-Infinity,18446744073709551617]"
		c.send(`{"id":"1","comp":"a","stream":"s","task":3,"tuple":` + values + `}`)
		require.Equal(t, emitted(`"anchors":["1"],"tuple":["a","s",3,false,`+values+`]`), c.nextText())
	}, "py", "rb")
}

// Storm orders the keys its own way, and its ids may be negative.
func TestInputsArriveInAnyLayout(t *testing.T) {
	scenario(t, "Echo", plain, func(_ *testing.T, c *child) {
		for _, layout := range []string{
			`{"id":"-61","comp":"a","stream":"s","task":3,"tuple":[1]}`,
			`{"id":"-61","tuple":[1],"comp":"a","stream":"s","task":3}`,
			`{"id":"-61","comp":"\u0061","stream":"s","task":3,"tuple":[1],"more":[2]}`,
		} {
			c.send(slices.Repeat([]string{layout}, 30)...)
			for range 30 {
				c.expect(emitted(`"anchors":["-61"],"tuple":["a","s",3,false,[1]]`), acked(-61))
			}
		}
	})
}

func TestTicksReachProcess(t *testing.T) {
	scenario(t, "Echo", plain, func(_ *testing.T, c *child) {
		c.send(`{"tuple":[5],"task":-1,"comp":"__system","stream":"__tick","id":"1"}`)
		c.expect(emitted(`"anchors":["1"],"tuple":["__system","__tick",-1,true,[5]]`), acked(1))
	})
}

// The values look like the frames around them, to mislead the adapters' shortcuts.
func TestInputsArriveWhateverTheyHoldAndHoweverTheyAreSplit(t *testing.T) {
	plainValues := []string{`"word"`, `"é😀"`, `"\nend\n"`, `"}\nend\n{\"id\":"`, `",\"comp\":"`, `-1.5`, `[[],{}]`}
	frameLike := []string{`{"id":"1","comp":"c0","stream":"s","task":0,"tuple":[]}`, `{"a":1,"comp":2}`, `{"a":1,"tuple":2}`}
	scenario(t, "Echo", extended, func(t *testing.T, c *child) {
		for seed := range 60 {
			choices := plainValues
			if seed%3 == 0 {
				choices = slices.Concat(frameLike, plainValues)
			}
			tuples := rapid.SliceOfN(rapid.SliceOfN(rapid.SampledFrom(choices), 0, 3), 40, 40).Example(seed)
			var frames, want []string
			for id, values := range tuples {
				task, list := id%(1+seed%20), strings.Join(values, ",")
				frames = append(frames, fmt.Sprintf(`{"id":"%d","comp":"c%d","stream":"s","task":%d,"tuple":[%s]}`, id, task, task, list))
				want = append(want, emitted(fmt.Sprintf(`"anchors":["%d"],"tuple":["c%d","s",%d,false,[%s]]`, id, task, task, list)))
			}
			// The first part is answered before the second is sent, so they are read apart.
			stream := framed(frames...)
			cut := len(framed(frames[:30]...)) + len(frames[30]) + 6 - seed%len(frames[30])
			id := 0
			for _, part := range []string{stream[:cut], stream[cut:]} {
				_, err := io.WriteString(c.stdin, part)
				require.NoError(t, err)
				for whole := strings.Count(stream[:cut], "\nend\n"); id < whole; id++ {
					require.JSONEq(t, want[id], c.next().text)
					c.expect(acked(id))
				}
				cut = len(stream)
			}
		}
	})
}

func TestLargeFramePasses(t *testing.T) {
	text, err := json.Marshal(strings.Repeat("0123456789abcdef", 1<<19))
	require.NoError(t, err)
	scenario(t, "Echo", extended, func(t *testing.T, c *child) {
		c.send(fmt.Sprintf(`{"id":"1","comp":"a","stream":"s","task":3,"tuple":[%s]}`, text))
		require.True(t, c.nextText() == emitted(`"anchors":["1"],"tuple":["a","s",3,false,[`+string(text)+`]]`))
	})
}

func TestLargeAndSmallFramesKeepTheirOrder(t *testing.T) {
	var frames, lists []string
	for id, size := range []int{1, 1 << 18, 1, 1, 1 << 17, 1<<17 - 80, 1 << 20, 1} {
		lists = append(lists, `["`+strings.Repeat("x", size)+`\nend\n"]`)
		frames = append(frames, fmt.Sprintf(`{"id":"%d","comp":"a","stream":"s","task":3,"tuple":%s}`, id, lists[id]))
	}
	scenario(t, "Echo", extended, func(t *testing.T, c *child) {
		go func() { _, _ = io.WriteString(c.stdin, framed(frames...)) }()
		for id, list := range lists {
			require.True(t, c.nextText() == emitted(fmt.Sprintf(`"anchors":["%d"],"tuple":["a","s",3,false,%s]`, id, list)), "tuple %d", id)
			c.expect(acked(id))
		}
	})
}

func TestPrintsGoToTheLog(t *testing.T) {
	scenario(t, "Prints", plain, func(t *testing.T, c *child) {
		c.send(input(1))
		c.expect(logged("early log"), acked(1))
		require.Equal(t, "before run\nin process\nfrom a subprocess\n", c.log())
	})
}

func TestBlockedHookHoldsNoFrameBack(t *testing.T) {
	scenario(t, "Blocks", extended, func(_ *testing.T, c *child) {
		c.send(input(1))
		for n := range 3003 {
			c.expect(emitted(fmt.Sprintf(`"anchors":[],"tuple":[%d]`, n)))
		}
	})
}

func TestEndlessSpoutIsHeldBackByItsPipe(t *testing.T) {
	scenario(t, "Endless", extended, func(t *testing.T, c *child) {
		c.send(`{"command":"next","count":1}`)
		for n := range 20000 {
			c.expect(emitted(fmt.Sprintf(`"tuple":[%d]`, n)))
		}
		progress := ""
		stalled := func() bool {
			before := progress
			progress = c.log()
			return progress == before
		}
		require.Eventually(t, stalled, patience/2, 200*time.Millisecond)
		c.expect(emitted(`"tuple":[20000]`))
	})
}

func TestEndlessSpoutStillRunsItsCallbacks(t *testing.T) {
	scenario(t, "EndlessCallbacks", extended, func(t *testing.T, c *child) {
		c.send(`{"command":"next","count":1}`)
		go func() { _, _ = io.WriteString(c.stdin, strings.Repeat(framed("[7]"), 1<<16)) }()
		f := c.next()
		for f.Command == "emit" {
			f = c.next()
		}
		require.Equal(t, logged("[7]"), f.text)
	}, "js")
}

func TestForkDoesNotRepeatFrames(t *testing.T) {
	scenario(t, "Forks", extended, func(_ *testing.T, c *child) {
		c.send(input(1))
		c.expect(emitted(`"anchors":[],"tuple":["once"]`), acked(1))
	}, "py", "rb")
}

func TestOwnLoopGetsThePlainProtocol(t *testing.T) {
	scenario(t, "OwnLoop", extended, func(t *testing.T, c *child) {
		require.Nil(t, c.pid.Stormhost)
		c.send(input(1))
		c.expect(`{"command":"emit","anchors":["1"],"tuple":["test"]}`)
		c.send(input(2), "[7]")
		c.expect(logged("7"), acked(2))
		require.Zero(t, c.exit())
	}, "py", "rb")
}
