package accounts

import (
	"errors"
	"regexp"
	"strings"
)

// A shell, Compose and systemd all read environment files, and not in the same way.
// A value is refused where the difference could store a wrong secret.

var (
	singleQuoted = regexp.MustCompile(`^'((?:'\\''|[^'])*)'(?:\s+#.*)?$`) // '\'' is a shell's way to write a '
	doubleQuoted = regexp.MustCompile(`^"((?:\\.|[^"\\])*)"(?:\s+#.*)?$`)
	escape       = regexp.MustCompile("\\\\([\"\\\\$`])")
	comment      = regexp.MustCompile(`\s#(\S?).*`)
	expansion    = regexp.MustCompile(`\$[\w{($]`)
	nextSetting  = regexp.MustCompile(`JOOR\w+=|\s[A-Z]+_\w+=`)
)

// parseEnvValue reads what follows the = of a line. It expands nothing.
func parseEnvValue(written string, isSecret bool) (string, error) {
	text := strings.TrimSpace(written)
	if quoted := singleQuoted.FindStringSubmatch(text); quoted != nil {
		return strings.TrimSpace(strings.ReplaceAll(quoted[1], `'\''`, `'`)), nil
	}
	if quoted := doubleQuoted.FindStringSubmatch(text); quoted != nil {
		return strings.TrimSpace(escape.ReplaceAllString(quoted[1], "$1")), checkLiteral(escape.ReplaceAllString(quoted[1], " "))
	}
	if found := comment.FindStringSubmatch(written); found != nil {
		if isSecret && found[1] != "" {
			return "", errors.New("a space and a # may begin a comment or belong to the value: put the value in single quotes")
		}
		text = strings.TrimSpace(strings.TrimSuffix(written, found[0]))
	}
	switch {
	case nextSetting.MatchString(text):
		return "", errors.New("another setting follows on the same line: give each a line of its own")
	case strings.IndexAny(text, `'"`) == 0:
		return "", errors.New("its quote is not closed on this line, or text follows it")
	case strings.IndexAny(text, "‘’“”„`") == 0:
		return "", errors.New("it starts with a curly quote or a backtick: put the value in straight single quotes")
	}
	return text, checkLiteral(text)
}

// checkLiteral refuses text, from outside single quotes, that some programs would change and others keep.
func checkLiteral(text string) error {
	switch {
	case expansion.MatchString(text):
		return errors.New("its $ may name a variable, and none is expanded here: put the value itself in single quotes")
	case strings.Contains(text, `\`):
		return errors.New(`its \ may be an escape: put the value itself in single quotes`)
	}
	return nil
}
