package yamlfile

import (
	"math"
	"math/big"
	"strconv"
	"strings"
)

// maxNumberLength bounds the quadratic cost of parsing a big integer.
const maxNumberLength = 10_000

// resolve gives an unquoted scalar its type. Dates stay text, as JSON has none.
func resolve(s string, yaml11 bool) any {
	switch s {
	case "", "~", "null", "Null", "NULL":
		return nil
	case "true", "True", "TRUE":
		return true
	case "false", "False", "FALSE":
		return false
	case ".nan", ".NaN", ".NAN":
		return math.NaN()
	}
	if b, ok := oldBoolean(s); ok && yaml11 {
		return b
	}
	if n, ok := number(s, yaml11); ok {
		return n
	}
	return s
}

func oldBoolean(s string) (value, ok bool) {
	switch s {
	case "yes", "Yes", "YES", "on", "On", "ON":
		return true, true
	case "no", "No", "NO", "off", "Off", "OFF":
		return false, true
	}
	return false, false
}

func number(s string, yaml11 bool) (any, bool) {
	digits, sign := s, 1
	if s[0] == '-' || s[0] == '+' {
		if digits = s[1:]; s[0] == '-' {
			sign = -1
		}
	}
	if digits == ".inf" || digits == ".Inf" || digits == ".INF" {
		return math.Inf(sign), true
	}
	if digits == "" || len(digits) > maxNumberLength || !strings.ContainsAny(digits[:1], "0123456789.") {
		return nil, false
	}
	if yaml11 {
		digits = strings.ReplaceAll(digits, "_", "")
	}
	if n, ok := integer(digits, yaml11); ok {
		if n.Mul(n, big.NewInt(int64(sign))); n.IsInt64() {
			return int(n.Int64()), true
		}
		return n, true
	}
	if strings.Trim(digits, "0123456789.eE+-") != "" || !strings.ContainsAny(digits, ".eE") {
		return nil, false
	}
	f, err := strconv.ParseFloat(digits, 64)
	return float64(sign) * f, err == nil
}

func integer(digits string, yaml11 bool) (*big.Int, bool) {
	base := 10
	switch {
	case strings.ContainsAny(digits, "+-"):
		return nil, false
	case strings.HasPrefix(digits, "0x"):
		digits, base = digits[2:], 16
	case !yaml11 && strings.HasPrefix(digits, "0o"):
		digits, base = digits[2:], 8
	case yaml11 && strings.HasPrefix(digits, "0b"):
		digits, base = digits[2:], 2
	case yaml11 && strings.HasPrefix(digits, "0"):
		base = 8
	case yaml11 && strings.Contains(digits, ":"):
		return sexagesimal(strings.Split(digits, ":"))
	}
	return new(big.Int).SetString(digits, base)
}

func sexagesimal(parts []string) (*big.Int, bool) {
	n, ok := new(big.Int).SetString(parts[0], 10)
	for _, part := range parts[1:] {
		digit, err := strconv.Atoi(part)
		if !ok || err != nil || len(part) > 2 || digit > 59 {
			return nil, false
		}
		n.Add(n.Mul(n, big.NewInt(60)), big.NewInt(int64(digit)))
	}
	return n, ok
}
