package runtime

import (
	"bytes"
	"math"
	"strconv"

	"github.com/stormhost/stormhost/multilang"
)

// hashKey returns the hash that Storm gives the list of a tuple's values at the
// given positions: Java's hashCode of what its JSON parser makes of them.
// It reports false if the tuple is too short.
func hashKey(values multilang.Value, positions []int) (int32, bool) {
	h := int32(1)
	for _, i := range positions {
		value := values.Index(i)
		if value == nil {
			return 0, false
		}
		h = 31*h + hashValue(value)
	}
	return h, true
}

func hashValue(v multilang.Value) (h int32) {
	switch v.Kind() {
	case multilang.String:
		for unit := range v.Units() {
			h = 31*h + int32(unit)
		}
		return h
	case multilang.Number:
		return hashNumber(v)
	case multilang.Bool:
		if v[0] == 't' {
			return 1231
		}
		return 1237
	case multilang.Array:
		return hashList(v)
	case multilang.Object:
		return hashMap(v)
	default:
		return 0
	}
}

func hashList(v multilang.Value) int32 {
	h := int32(1)
	for element := range v.Elements() {
		h = 31*h + hashValue(element)
	}
	return h
}

func hashMap(v multilang.Value) (h int32) {
	for key, value := range v.Members() {
		h += hashValue(key) ^ hashValue(value)
	}
	return h
}

// longestDouble is the length up to which Storm reads a decimal as a double.
// A longer one becomes a BigDecimal.
const longestDouble = 18

func hashNumber(v multilang.Value) int32 {
	if !bytes.ContainsAny(v, ".eEIN") {
		switch n, fits := v.Int(); {
		case !fits:
			return hashBigInteger(v)
		case n == int64(int32(n)):
			return int32(n)
		default:
			return fold(uint64(n))
		}
	}
	if len(v) <= longestDouble {
		f, _ := strconv.ParseFloat(string(v), 64)
		if math.IsNaN(f) {
			return fold(0x7ff8 << 48) // Java's one NaN
		}
		return fold(math.Float64bits(f))
	}
	digits, scale := []byte(v), 0
	if e := bytes.IndexAny(v, "eE"); e >= 0 {
		exponent, _ := strconv.Atoi(string(v[e+1:]))
		digits, scale = v[:e], -exponent
	}
	if point := bytes.IndexByte(digits, '.'); point >= 0 {
		scale += len(digits) - point - 1
	}
	return 31*hashBigInteger(digits) + int32(scale)
}

func fold(x uint64) int32 { return int32(x>>32) ^ int32(x) }

// hashBigInteger hashes the integer that the digits spell, ignoring a point.
func hashBigInteger(digits []byte) (h int32) {
	words := make([]uint32, 0, 8) // the magnitude, low word first
	for _, c := range digits {
		if c < '0' {
			continue
		}
		carry := uint64(c - '0')
		for i, word := range words {
			carry += uint64(word) * 10
			words[i], carry = uint32(carry), carry>>32
		}
		if carry > 0 && len(words) < maxHashedWords {
			words = append(words, uint32(carry))
		}
	}
	for i := len(words) - 1; i >= 0; i-- {
		h = 31*h + int32(words[i])
	}
	if digits[0] == '-' {
		return -h
	}
	return h
}

// maxHashedWords keeps the time linear for absurd numbers. Those of over 9,800
// digits still hash alike every time, but not as on Storm.
const maxHashedWords = 1024
