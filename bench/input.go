package main

import (
	"bufio"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
)

const (
	wordsPerLine = 8
	vocabulary   = 10_000
	latin        = "etaoinshrdlucmfwypvbgk"
	nonASCII     = "éßøжщяλωשم日本語한글😀🌩"
)

// An input is a file of lines, the same in every run.
type input struct {
	name  string
	lines int
	// source returns a function that makes line after line, given its number.
	source func() func(int) string
}

// file returns the path of an input, which it writes unless the workspace has it.
func (b *bench) file(in input) (string, error) {
	path := b.path("input", fmt.Sprintf("%s-%d", in.name, b.scaled(in.lines)))
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}
	file, err := os.Create(b.path("input", "unfinished"))
	if err != nil {
		return "", err
	}
	out, next := bufio.NewWriter(file), in.source()
	for i := range b.scaled(in.lines) {
		_, _ = out.WriteString(next(i) + "\n") // Flush reports it
	}
	// Sync, or the kernel would write the file out during a measurement.
	if err := errors.Join(out.Flush(), file.Sync(), file.Close()); err != nil {
		return "", err
	}
	return path, os.Rename(file.Name(), path)
}

// zipf returns a source of sentences of n words. Frequent words are short, as in real text.
func zipf(alphabet string, n int) func() func(int) string {
	return func() func(int) string {
		random, letters := rand.New(rand.NewPCG(1, 2)), []rune(alphabet)
		words := make([]string, vocabulary)
		for i := range words {
			for range 2 + len(strconv.Itoa(i)) + random.IntN(3) {
				words[i] += string(letters[random.IntN(len(letters))])
			}
		}
		ranks, sentence := rand.NewZipf(random, 1.1, 1, vocabulary-1), make([]string, n)
		return func(int) string {
			for i := range sentence {
				sentence[i] = words[ranks.Uint64()]
			}
			return strings.Join(sentence, " ")
		}
	}
}

func sentences(lines int) input { return input{"sentences", lines, zipf(latin, wordsPerLine)} }

// marks are "#" and the line's number, by which a line is known at the far end.
func marks() func(int) string {
	return func(i int) string { return "#" + strconv.Itoa(i) }
}

// marked sentences have a mark as their last word.
func marked() func(int) string {
	next, mark := zipf(latin, wordsPerLine-1)(), marks()
	return func(i int) string { return next(i) + " " + mark(i) }
}

func distinctWords() func(int) string {
	return func(i int) string {
		words := make([]string, wordsPerLine)
		for j := range words {
			words[j] = "key" + strconv.Itoa(i*wordsPerLine+j)
		}
		return strings.Join(words, " ")
	}
}

// nestedRecords are a key and about 1 KB of objects, arrays, strings and numbers.
func nestedRecords() func(int) string {
	word, text := zipf(latin, 1)(), zipf(latin, wordsPerLine)()
	return func(i int) string {
		items := make([]string, 7)
		for j := range items {
			items[j] = fmt.Sprintf(`{"sku":%d,"price":%d.25,"gift":%t,"note":%q,"size":{"cm":[%d,20,30],"name":null}}`,
				i+j, j*7, j%2 == 0, text(i), j)
		}
		return fmt.Sprintf(`[%q,{"order":%d,"user":{"name":%q,"tags":["a","b"]},"items":[%s]}]`,
			word(i), i, word(i), strings.Join(items, ","))
	}
}

// largeRecords are a key and 1 MB of text.
func largeRecords() func(int) string {
	text := zipf(latin, 1<<18)()(0)[:1<<20]
	return func(i int) string { return fmt.Sprintf(`["key%d","%s"]`, i%100, text) }
}
