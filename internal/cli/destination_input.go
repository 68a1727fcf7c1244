package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"joorsync/internal/accounts"
	"joorsync/internal/destination/yamlfile"
	"joorsync/internal/publish/manage"
)

// definitionFlags say where a destination is, and what it is sent.
type definitionFlags struct {
	URL  *string `placeholder:"URL" help:"Where to send. For a URL that holds a secret, give - and put it on standard input."`
	File *string `placeholder:"FILE.yaml" help:"The definition, or - for standard input."`
}

// read returns an empty URL and a nil definition for what was not given.
func (f definitionFlags) read(ctx context.Context) (url string, definition *string, err error) {
	if f.URL != nil && f.File != nil && *f.URL == "-" && *f.File == "-" {
		return "", nil, errors.New("--url and --file cannot both come from standard input: give the file's name")
	}
	if f.File != nil {
		text, err := readDefinition(*f.File)
		if err != nil {
			return "", nil, fmt.Errorf("--file %s: %w", *f.File, err)
		}
		definition = &text
	}
	if f.URL == nil {
		return "", definition, nil
	}
	if url = *f.URL; url == "-" {
		url, err = readSecret(ctx, "URL (not shown): ")
	}
	if err == nil && url == "" {
		err = errors.New("--url is empty")
	}
	return url, definition, err
}

// locate puts the file's name before a mistake in the definition.
func (f definitionFlags) locate(err error) error {
	if _, mistake := errors.AsType[manage.DefinitionError](err); !mistake || f.File == nil {
		return err
	} else if *f.File == "-" {
		return fmt.Errorf("standard input: %w", err)
	}
	return fmt.Errorf("%s: %w", *f.File, err)
}

func readDefinition(path string) (text string, err error) {
	file := os.Stdin
	if path != "-" {
		file, err = os.Open(path)
	} else if isTerminal(file) {
		return "", errors.New("pipe the file in, or give its name")
	}
	if err == nil {
		defer file.Close()
		text, err = accounts.ReadText(file, yamlfile.MostBytes)
	}
	if withPath, ok := errors.AsType[*fs.PathError](err); ok {
		err = withPath.Err
	}
	if err == nil && strings.TrimSpace(text) == "" { // a failed pipe must not take away a destination's filter
		err = errors.New("it is empty: for every default, write {}")
	}
	return text, err
}
