package sheet

import (
	"strings"

	"joorsync/internal/sheet/xlsx"
)

const (
	digits = "0123456789"

	// A whole number with this many digits is taken for a barcode or an ID. The shortest barcode
	// has 8, but so has a price in rupiah. A UPC that lost its leading zero has 11.
	codeDigits         = 8
	codeDigitsInPrices = 11
)

// decimal is a number in plain digits, such as -60.00.
type decimal struct{ whole, fraction string }

// parseDecimal accepts no exponent, plus sign, space or thousands separator.
func parseDecimal(text string) (d decimal, ok bool) {
	whole, fraction, hasPoint := strings.Cut(strings.TrimPrefix(text, "-"), ".")
	return decimal{whole, fraction}, allDigits(whole) && (!hasPoint || allDigits(fraction))
}

func allDigits(text string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool { return r < '0' || r > '9' })
}

// fitsExcel reports whether Excel can hold and show every digit.
func (d decimal) fitsExcel() bool {
	return len(d.fraction) <= xlsx.MaxDigits && len(strings.Trim(d.whole+d.fraction, "0")) <= xlsx.MaxDigits && len(d.whole) <= xlsx.MaxDigits
}

// priceEvidence is shared by the tallies of all the fields in prices.
type priceEvidence struct {
	hasCents bool // some field has a value such as 60.00
}

// tally counts the kinds of value that one field has, to decide whether it holds numbers.
// The whole field is judged at once, as a single "10.5" could be a price or a size.
type tally struct {
	prices *priceEvidence // nil outside prices

	codes   int // 007 or a barcode, whether a JSON string or a number
	numbers int // other JSON numbers

	// The other JSON strings:
	cents  int // "60.00", with two decimals or more
	tenths int // "8.5"
	round  int // "6000": three digits or more, of which the last is 0
	whole  int // "38"
	words  int // "3-4", "1E5" or "TBD"
}

func (t *tally) add(text string, isJSONNumber bool) {
	d, isDecimal := parseDecimal(text)
	switch {
	case isDecimal && t.isCode(d):
		t.codes++
	case isJSONNumber:
		t.numbers++
	case !isDecimal:
		t.words++
	case len(d.fraction) >= 2:
		t.cents++
		if t.prices != nil {
			t.prices.hasCents = true
		}
	case len(d.fraction) == 1:
		t.tenths++
	case len(d.whole) >= 3 && strings.HasSuffix(d.whole, "0"):
		t.round++
	default:
		t.whole++
	}
}

func (t *tally) isCode(d decimal) bool {
	length := codeDigits
	if t.prices != nil {
		length = codeDigitsInPrices
	}
	return len(d.whole) > 1 && d.whole[0] == '0' || d.fraction == "" && len(d.whole) >= length
}

// holdsNumbers is the rule that docs/spreadsheets.md explains.
func (t *tally) holdsNumbers() bool {
	switch {
	case t.codes > 0:
		return false
	case t.prices == nil:
		return t.cents+t.tenths+t.round+t.whole+t.words == 0
	case t.cents+t.numbers > 0:
		return t.cents+t.numbers > t.words && t.cents+t.numbers >= t.tenths
	default:
		// A catalog that is priced only in yen has no cents. Its prices are mostly round, and SKUs are not.
		return !t.prices.hasCents && t.tenths == 0 && t.round > t.whole+t.words
	}
}
