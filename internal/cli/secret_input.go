package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"

	"golang.org/x/term"

	"joorsync/internal/accounts"
)

// readSecret reads a value from standard input. At a terminal it prompts, and
// shows nothing of what is typed.
func readSecret(ctx context.Context, prompt string) (string, error) {
	read := func() (string, error) { return accounts.ReadValue(os.Stdin) }
	if isTerminal(os.Stdin) {
		terminal := int(os.Stdin.Fd())
		before, err := term.GetState(terminal)
		if err != nil {
			return "", fmt.Errorf("prepare the terminal: %w", err)
		}
		defer func() { // an interrupt leaves the read unfinished, with echo off
			_ = term.Restore(terminal, before)
			notef("\n")
		}()
		notef("%s", prompt)
		read = func() (string, error) {
			typed, err := term.ReadPassword(terminal)
			if err != nil {
				return "", fmt.Errorf("read the value: %w", err)
			}
			return accounts.ReadValue(bytes.NewReader(typed))
		}
	}

	var value string
	done := make(chan error, 1)
	go func() {
		var err error
		value, err = read()
		done <- err
	}()
	select {
	case err := <-done:
		return value, err
	case <-ctx.Done():
		return "", errors.New("interrupted: nothing was stored")
	}
}
