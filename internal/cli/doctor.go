package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"joorsync/internal/config"
	"joorsync/internal/inspect/doctor"
)

type doctorCmd struct {
	Account string        `placeholder:"NAME" help:"Check this account alone, besides the back ends."`
	Timeout time.Duration `default:"10s" help:"The time limit of each check."`
	JSON    bool          `help:"Print JSON."`
}

func (doctorCmd) Help() string {
	return "Run it with the environment of the running processes. It changes nothing, and its calls to JOOR only read. " +
		"It exits with 1 if a check fails; a feature that is off is no failure."
}

func (c doctorCmd) Validate() error {
	if c.Timeout <= 0 {
		return errors.New("--timeout must be more than zero, such as 30s")
	}
	return nil
}

func (c doctorCmd) Run(ctx context.Context, e *env) error {
	report := doctor.Run(ctx, doctor.Options{
		Settings: e.settings, Environment: config.ReadEnvironment(), Temporal: temporalOptions,
		Account: c.Account, Timeout: c.Timeout, Now: time.Now,
	})
	if ctx.Err() != nil {
		return errors.New("interrupted")
	}
	if !c.JSON {
		printFindings(report)
	} else if err := printJSON(report); err != nil {
		return err
	}
	if !report.OK {
		return fmt.Errorf("%d of %d checks failed, for %s", report.Count(doctor.Fail), len(report.Checks), strings.Join(failedParts(report), ", "))
	}
	return nil
}

// failedParts names the headings that have a failure, which among many accounts are hard to find.
func failedParts(report doctor.Report) (parts []string) {
	for _, f := range report.Checks {
		if f.Status == doctor.Fail {
			parts = append(parts, cmp.Or(f.Account, "the back ends"))
		}
	}
	return slices.Compact(parts)
}

func printFindings(report doctor.Report) {
	const line = "  %-8s %-18s %s\n"
	printf("Back ends\n")
	account := ""
	for _, f := range report.Checks {
		if f.Account != account {
			account = f.Account
			printf("\nAccount %s\n", account)
		}
		status := string(f.Status)
		if f.Status == doctor.Fail {
			status = "FAIL"
		}
		printf(line, status, f.Check, strings.Join(strings.Fields(f.Detail), " "))
		if f.Remedy != "" {
			printf(line, "", "", "→ "+f.Remedy)
		}
		for _, setting := range f.Set { // not indented, so that it can be copied
			printf("%s\n", printable(setting))
		}
	}
	if report.OK {
		printf("\nNo check failed.\n")
	}
}
