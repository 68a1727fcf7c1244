package yamlfile

import (
	"fmt"
	"regexp"
	"strings"
)

// plainWord matches what is too short and simple to be a secret.
var plainWord = regexp.MustCompile(`^[A-Za-z_ -]{1,20}$`)

// Unknown says that a name, of a kind such as "key", is not among the known ones.
// It suggests the nearest, or else lists them all.
func Unknown(kind, name string, known []string) string {
	text := "unknown " + kind
	if plainWord.MatchString(name) {
		text += fmt.Sprintf(" %q", name)
		nearest, least := "", min(3, len(name)/2+1)
		for _, candidate := range known {
			edits := editDistance(strings.ToLower(name), candidate)
			if edits < least || edits == least && nearest != "" && candidate[0] == name[0] {
				nearest, least = candidate, edits
			}
		}
		if nearest != "" {
			return text + ": did you mean " + nearest + "?"
		}
	}
	return text + ": use one of " + strings.Join(known, ", ")
}

// editDistance counts the letters that must be added, removed or replaced to make b of a.
func editDistance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0]++
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
