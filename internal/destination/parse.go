package destination

import (
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"joorsync/internal/catalog"
	"joorsync/internal/destination/jq"
	"joorsync/internal/destination/yamlfile"
)

const (
	mostBatch       = 1000
	mostConcurrency = 64
	longestTimeout  = 10 * time.Minute
)

// Parse reads a definition, which is YAML. An empty one is valid, and has every default.
// An error begins with the line of the mistake, and quotes no value, since that may be a secret.
func Parse(text string) (*Definition, error) {
	root, err := yamlfile.Read(text)
	if err != nil {
		return nil, err
	}
	d := &Definition{Parts: catalog.AllParts, Batch: 1, Concurrency: 4, Timeout: 30 * time.Second}
	err = root.Fields(yamlfile.Readers{
		"url":          yamlfile.Text(&d.URL, CheckURL),
		"accounts":     d.readAccounts,
		"start":        yamlfile.Either(&d.StartNow, "all", "now"),
		"every_change": yamlfile.Either(&d.EveryChange, "false", "true"),
		"filter":       readProgram(&d.filter, checkFilter),
		"parts":        d.readParts,
		"request":      readProgram(&d.request, d.checkPaths),
		"batch":        yamlfile.Number(&d.Batch, 1, mostBatch),
		"errors":       readProgram(&d.errors, nil),
		"auth":         d.Auth.read,
		"rate":         d.readRate,
		"concurrency":  yamlfile.Number(&d.Concurrency, 1, mostConcurrency),
		"timeout":      d.readTimeout,
	})
	if err != nil {
		return nil, err
	}
	d.batched = root.Has("batch")
	return d, nil
}

func (d *Definition) readAccounts(v yamlfile.Value) (err error) {
	if d.AllAccounts = v.Text() == "all"; !d.AllAccounts {
		d.Accounts, err = v.List("must be all, or a list of names such as [default]", func(string) bool { return true })
	}
	return err
}

func (d *Definition) readParts(v yamlfile.Value) error {
	all := catalog.AllParts.Names()
	names, err := v.List("must be a list of some of "+strings.Join(all, ", "), func(name string) bool { return slices.Contains(all, name) })
	d.Parts = catalog.PartsNamed(names)
	return err
}

var (
	ratePattern = regexp.MustCompile(`^([1-9]\d{0,5}) ?/ ?(\w+)$`)
	rateUnits   = map[string]time.Duration{"s": time.Second, "min": time.Minute, "h": time.Hour}
)

func (d *Definition) readRate(v yamlfile.Value) error {
	match := ratePattern.FindStringSubmatch(v.Text())
	if match == nil || rateUnits[match[2]] == 0 {
		return v.Mistake("must be a number of requests and a unit, such as 10/s, 1/min or 100/h")
	}
	count, _ := strconv.Atoi(match[1])
	d.Interval = rateUnits[match[2]] / time.Duration(count)
	return nil
}

func (d *Definition) readTimeout(v yamlfile.Value) (err error) {
	if d.Timeout, err = time.ParseDuration(v.Text()); err != nil || d.Timeout < time.Millisecond || d.Timeout > longestTimeout {
		return v.Mistake("must be a time such as 500ms, 30s or 2m, and at most 10m")
	}
	return nil
}

// readProgram compiles jq. check, which may be nil, looks for the mistakes that are particular to one key.
func readProgram(into **jq.Program, check func(*jq.Program) error) yamlfile.Reader {
	return func(v yamlfile.Value) (err error) {
		if v.Text() == "" {
			return v.Mistake("must be a jq program: put | after the colon, and the program on indented lines below")
		}
		if *into, err = jq.Compile(v.Text(), functions); err == nil && check != nil {
			err = check(*into)
		}
		if mistake, ok := errors.AsType[*jq.Mistake](err); ok {
			return v.MistakeAt(mistake.Offset, mistake.Text)
		}
		return err
	}
}
