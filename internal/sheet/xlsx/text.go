package xlsx

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// ReservedSheetName is a name that Excel keeps for itself.
const ReservedSheetName = "History"

// SheetName makes a name that Excel accepts for a sheet, with room for a number such as " (12)" after it.
func SheetName(name string) string {
	const maxLength = 31 - len(" (999)")
	var safe []rune
	for _, character := range name {
		if strings.ContainsRune(`\/?*[]:'"`, character) || !unicode.IsPrint(character) || utf16.RuneLen(character) > 1 {
			character = '_'
		}
		safe = append(safe, character)
	}
	return cmp.Or(strings.TrimSpace(string(safe[:min(len(safe), maxLength)])), "_")
}

// Excel reads _x0041_ as the character with that code, and LibreOffice does so with _xA_ too.
// The closing underscore may also come from the escape of the next character.
var likeEscape = regexp.MustCompile(`^_x[0-9A-Fa-f]{1,4}[_\x00-\x1F\x{FFFE}\x{FFFF}]`)

// appendEscaped appends text as XML. A character that XML cannot hold is written as Excel
// writes it, such as _x0007_. Invalid UTF-8 becomes U+FFFD.
func appendEscaped(xml []byte, text string) []byte {
	for i, character := range text {
		switch {
		case character == '&':
			xml = append(xml, "&amp;"...)
		case character == '<':
			xml = append(xml, "&lt;"...)
		case character == '>':
			xml = append(xml, "&gt;"...)
		case character == '\r':
			xml = append(xml, "&#13;"...)
		case character < ' ' && character != '\t' && character != '\n', character == 0xFFFE, character == 0xFFFF,
			character == '_' && likeEscape.MatchString(text[i:]):
			xml = fmt.Appendf(xml, "_x%04X_", character)
		default:
			xml = utf8.AppendRune(xml, character)
		}
	}
	return xml
}

// hasOuterSpace reports whether text begins or ends with white space, which Excel drops unless told not to.
func hasOuterSpace(text string) bool { return len(strings.TrimSpace(text)) != len(text) }
