package cli

import (
	"context"
	"errors"
	"strings"

	"joorsync/internal/destination"
	"joorsync/internal/publish/manage"
	"joorsync/internal/store/mirror"
)

type destinationPreviewCmd struct {
	Name string `arg:"" optional:"" help:"A destination, for its definition, URL and accounts. --file and --url replace those."`
	definitionFlags
	Product []string `placeholder:"ID" sep:"none" help:"Show this product, and its last changes. Can be repeated."`
	Account *string  `placeholder:"NAME" help:"Show this account's products alone."`
	Limit   int      `default:"2" placeholder:"N" help:"How many changes of each type to show (default: ${default})."`
	JSON    bool     `help:"Print JSON."`
}

func (destinationPreviewCmd) Help() string {
	return "It takes live products, and the latest updates and deletes from the history. " +
		"It needs no master key, and the destination need not exist:\n\n  joorsync destination preview --file search.yaml"
}

func (c destinationPreviewCmd) Run(ctx context.Context, mirror *mirror.Store) (err error) {
	q := manage.Question{Name: c.Name, ProductIDs: c.Product, Limit: c.Limit}
	if c.Limit < 1 {
		return errors.New("--limit must be 1 or more")
	}
	if c.Account != nil {
		if q.Account = *c.Account; q.Account == "" {
			return errors.New("--account is empty")
		}
	}
	if q.URL, q.Definition, err = c.read(ctx); err != nil {
		return err
	}
	samples, err := manage.Preview(ctx, mirror, q)
	if err != nil {
		return c.locate(err)
	} else if c.JSON {
		return printJSON(samples)
	}
	for _, sample := range samples {
		printSample(sample)
	}
	printf("Nothing was sent.\n")
	return nil
}

var sampleTitles = map[destination.Type]string{
	destination.Created: "Products that it does not have yet",
	destination.Updated: "The latest updates",
	destination.Deleted: "The latest deletes",
}

func printSample(s manage.Sample) {
	switch {
	case s.Tried == 0:
		printf("== %s: the mirror has none\n\n", sampleTitles[s.Type])
		return
	case s.MadeUp:
		printf("== Deletes, made up from live products as the history has none to show (tried: %d)\n\n", s.Tried)
	default:
		printf("== %s (tried: %d)\n\n", sampleTitles[s.Type], s.Tried)
	}
	for _, request := range s.Requests {
		var names []string
		for _, product := range request.Products {
			names = append(names, product.String())
		}
		printf("-- %s\n%s\n", printable(strings.Join(names, ", ")), request.Text)
	}
	if s.LeftOut.Count > 0 {
		printf("The filter leaves out %d: %s\n\n", s.LeftOut.Count, printable(s.LeftOut.String()))
	}
	if s.Unsent.Count > 0 {
		printf("By parts or request, there is nothing to send for %d: %s\n\n", s.Unsent.Count, printable(s.Unsent.String()))
	}
	const mostFailures = 3
	for _, failure := range s.Failed[:min(len(s.Failed), mostFailures)] {
		printf("%s would be set aside: %s\n\n", printable(failure.String()), printable(failure.Reason))
	}
	if more := len(s.Failed) - mostFailures; more > 0 {
		printf("So would %d more.\n\n", more)
	}
}
