package accounts

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"joorsync/internal/config"
)

// maxEnvFile is far more than every key with its longest value.
const maxEnvFile = 1 << 20

// EnvFile is what an environment file says about one account.
type EnvFile struct {
	Values  config.Values
	Empty   []config.Key // named with no value, as in a copy of .env.example
	LeftOut []string     // variables with a value that belong to the deployment
}

// String keeps secrets out of whatever prints the file.
func (EnvFile) String() string { return "environment file" }

var (
	lineEnd    = regexp.MustCompile(`\r\n|\r|\n`)
	assignment = regexp.MustCompile(`^(?:export\s+)?(\w+)\s*=(.*)$`)
	// Only a name of this form is ever quoted, since other text before an = may be part of a secret.
	variableName = regexp.MustCompile(`^[A-Z]+(_[A-Z0-9]+)+$|^PG[A-Z]+$`)
)

// ReadEnvFile reads lines of NAME=value, and checks each value as CheckValue does.
// Its error names every faulty line, and quotes no secret.
//
// It uses no dotenv library, as those expand a $ or cut a value at a #, and accept a repeated key.
func ReadEnvFile(r io.Reader) (EnvFile, error) {
	text, err := ReadText(r, maxEnvFile)
	if err != nil {
		return EnvFile{}, err
	}
	if strings.ContainsRune(text, 0) {
		return EnvFile{}, errors.New("it is not UTF-8 text, or UTF-16 with a byte order mark: save it as UTF-8")
	}
	file := envFileReader{EnvFile: EnvFile{Values: config.Values{}}, lineOf: map[string]int{}}
	var faults []error
	for i, line := range lineEnd.Split(text, -1) {
		if err := file.readLine(i+1, line); err != nil {
			faults = append(faults, fmt.Errorf("line %d: %w", i+1, err))
		}
	}
	const shown = 10
	switch {
	case len(faults) > shown:
		faults = append(faults[:shown], fmt.Errorf("and %d more", len(faults)-shown))
	case faults == nil && len(file.Values) == 0:
		return EnvFile{}, fmt.Errorf("it has no value for any of an account's keys, such as %s", config.WebhookSecret)
	}
	return file.EnvFile, errors.Join(faults...)
}

type envFileReader struct {
	EnvFile
	lineOf map[string]int // by name
}

func (f *envFileReader) readLine(number int, line string) error {
	line = strings.TrimSpace(strings.TrimPrefix(line, "\ufeff")) // joined files have a byte order mark each
	if line == "" || line[0] == '#' {
		return nil
	}
	parts := assignment.FindStringSubmatch(line)
	if parts == nil {
		return errors.New("it is not NAME=value: give each setting on one line, and start a comment with #")
	}
	name, written := parts[1], parts[2]
	entry, isKey := findKey(name)
	switch {
	case isKey:
		name = string(entry.Key)
	case !variableName.MatchString(name):
		return errors.New("what comes before the = is not a key: joorsync secret list --account default shows them all")
	case !belongsToDeployment(name):
		return fmt.Errorf("%s is not a key: joorsync secret list --account default shows them all", name)
	}
	if first, repeated := f.lineOf[name]; repeated {
		return fmt.Errorf("%s is on line %d too: keep one", name, first)
	}
	f.lineOf[name] = number

	value, err := parseEnvValue(written, entry.Secret)
	switch {
	case !isKey:
		if value != "" || err != nil {
			f.LeftOut = append(f.LeftOut, name)
		}
	case err != nil:
		return fmt.Errorf("%s: %w", name, err)
	case value == "":
		f.Empty = append(f.Empty, entry.Key)
	default:
		f.Values[entry.Key] = value
		return CheckValue(entry.Key, value)
	}
	return nil
}

// belongsToDeployment reports whether joorsync, its libraries or its Compose file read a variable that is not an account's key.
func belongsToDeployment(name string) bool {
	return config.IsSetting(name) || strings.HasPrefix(name, "COMPOSE_") ||
		slices.Contains([]string{config.DemoVariable, "POSTGRES_PASSWORD", "WEBHOOK_PORT"}, name)
}
