package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"time"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"

	"joorsync/activities"
	"joorsync/internal/joor"
	"joorsync/internal/store"
	"joorsync/workflows"
)

type reconcileCmd struct {
	Account     string   `default:"default" placeholder:"NAME" help:"The account, if not default."`
	Product     []string `sep:"none" placeholder:"ID" help:"Only this product. Repeat it, or separate IDs with commas."`
	File        *string  `placeholder:"PATH" help:"Read a saved export, or - for standard input, in place of JOOR's API: a JSON array, an envelope or JSON Lines, gzipped or not."`
	DryRun      bool     `help:"Count what would happen, and change nothing."`
	ExpectCount *int     `placeholder:"N" help:"Fail, and report nothing missing, unless the export has exactly N rows."`
	JSON        bool     `help:"Print JSON."`
}

func (reconcileCmd) Help() string {
	return "A worker does the work, and the command waits for it. Nothing is deleted or emptied: such differences " +
		"become discrepancies. The command exits with 1 if the run failed, a row could not be applied, " +
		"or the export was empty or may be cut short."
}

func (c reconcileCmd) input() activities.ReconcileInput {
	in := activities.ReconcileInput{Account: c.Account, ProductIDs: splitIDs(c.Product), DryRun: c.DryRun}
	if c.ExpectCount != nil {
		in.ExpectCount = *c.ExpectCount
	}
	return in
}

// splitIDs keeps an empty ID, which kong would drop, so that an unset shell
// variable is refused and does not come to mean every product.
func splitIDs(flags []string) (ids []string) {
	for _, flag := range flags {
		for id := range strings.SplitSeq(flag, ",") {
			ids = append(ids, strings.TrimSpace(id))
		}
	}
	return ids
}

func (c reconcileCmd) Validate() error {
	if c.ExpectCount != nil && *c.ExpectCount < 1 {
		return errors.New("--expect-count must be 1 or more")
	}
	return c.input().Check()
}

func (c reconcileCmd) Run(ctx context.Context, e *env) error {
	mirror, err := e.mirror(ctx)
	if err != nil {
		return err
	}
	if _, err := e.account(ctx, mirror, c.Account); err != nil {
		return err
	}
	temporalClient, _, err := e.temporal(ctx)
	if err != nil {
		return err
	}
	in := c.input()
	if c.File != nil {
		if in.FileID, err = stageFile(ctx, mirror, *c.File, e.stdin); err != nil {
			return fmt.Errorf("--file: %w", err)
		}
	}
	run, err := workflows.StartReconcile(ctx, temporalClient, in)
	if err != nil {
		return fmt.Errorf("start Reconcile: %w", err)
	}
	e.notef("Started %s\n", e.workflowURL(run.GetID()))

	var result activities.ReconcileResult
	failure := e.await(ctx, run, &result, func() string { return reconcileProgress(ctx, mirror, c.Account, run.GetID()) })
	if failure != nil {
		reported, ok := errors.AsType[*temporal.ApplicationError](failure)
		if !ok || reported.Type() != workflows.ReconcileFailed || reported.Details(&result) != nil {
			return errors.New(workflows.MessageOf(failure))
		}
	}
	if c.JSON {
		err = e.printJSON(result)
	} else {
		printReconciled(e, result)
	}
	return cmp.Or(err, c.shortfall(result))
}

func stageFile(ctx context.Context, mirror *store.Store, path string, stdin io.Reader) (id string, err error) {
	if path == "-" {
		return mirror.StageFile(ctx, stdin)
	}
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.Size() > store.MaxExportFile {
		return "", store.ErrFileTooLarge
	}
	return mirror.StageFile(ctx, file)
}

// await waits for a workflow's result, and prints what progress says whenever that changes.
func (e *env) await(ctx context.Context, run client.WorkflowRun, result any, progress func() string) error {
	done := make(chan error, 1)
	go func() { done <- run.Get(ctx, result) }()
	for tick, last := time.Tick(3*time.Second), ""; ; {
		select {
		case err := <-done:
			if err != nil && ctx.Err() != nil {
				return fmt.Errorf("stopped waiting, but the workflow goes on; cancel it at %s", e.workflowURL(run.GetID()))
			}
			return err
		case <-tick:
			if now := progress(); now != last && now != "" {
				e.notef("%s\n", now)
				last = now
			}
		}
	}
}

func reconcileProgress(ctx context.Context, mirror *store.Store, account, workflowID string) string {
	open, err := mirror.OpenRun(ctx, account)
	switch {
	case err != nil:
		return ""
	case open == nil:
		return "Waiting for a worker."
	case open.WorkflowID != workflowID:
		return "Waiting for " + open.WorkflowID + " to end."
	}
	return fmt.Sprintf("%d rows read.", open.Read)
}

func printReconciled(e *env, r activities.ReconcileResult) {
	if r.DryRun {
		e.printf("Dry run: nothing was changed.\n")
	}
	count := func(n int, examples ...string) string {
		const shown = 8
		if len(examples) == 0 {
			return strconv.Itoa(n)
		}
		list := strings.Join(examples[:min(len(examples), shown)], ", ")
		if n > shown {
			list += ", …"
		}
		return fmt.Sprintf("%d (%s)", n, list)
	}
	e.printTable([][]string{
		{"export", string(r.Ending)},
		{"read", count(r.Read)},
		{"unchanged", count(r.Unchanged)},
		{"repaired", count(r.Repaired, r.RepairedIDs...)},
		{"created", count(r.Created, r.CreatedIDs...)},
		{"outdated", count(r.Outdated)},
		{"discrepancies", count(r.Discrepancies, r.DiscrepancyIDs...)},
		{"dismissed", count(r.Dismissed)},
		{"bad", count(r.Bad)},
	})
	for _, bad := range r.BadRows {
		place := fmt.Sprintf("Row %d", bad.Position)
		if bad.Page > 0 {
			place += fmt.Sprintf(" of page %d", bad.Page)
		}
		if bad.ProductID != "" {
			place += ", product " + bad.ProductID
		}
		e.printf("%s\n", printable(place+": "+bad.Reason))
	}
	for _, note := range r.Notes {
		e.printf("%s\n", note)
	}
	if r.Discrepancies > 0 && !r.DryRun {
		e.printf("Next: %s\n", accountCommand(r.Account, "discrepancies list"))
	}
}

func (c reconcileCmd) shortfall(r activities.ReconcileResult) error {
	switch {
	case r.Error != "":
		return errors.New(r.Error)
	case r.Bad > 0:
		return fmt.Errorf("%d of %d rows could not be applied", r.Bad, r.Read)
	case r.Ending == joor.EndMaybeCutShort:
		return errors.New("the export may be cut short, so the mirror may still lack products")
	case r.Ending == joor.EndEmpty && (c.Product == nil || c.File != nil): // JOOR may truly have none of a few products
		return errors.New("the export is empty, so nothing was compared")
	}
	return nil
}
