package inspect

import (
	"context"
	"regexp"
	"strings"
	"time"

	"joorsync/internal/destination"
	"joorsync/internal/redact"
	"joorsync/internal/store/destinations"
	"joorsync/internal/store/mirror"
	"joorsync/workflows"
)

// DestinationDetail is all that a person may see of a destination.
type DestinationDetail struct {
	Destination
	AddedAt     time.Time              `json:"added_at"`
	Definition  string                 `json:"definition"` // as it was written, but for what may be secret in its URL
	Secrets     []string               `json:"secrets"`    // their names
	Refusals    []destinations.Refusal `json:"refusals"`   // the products that are set aside, by answer
	WorkflowURL string                 `json:"workflow_url"`
}

// DescribeDestination needs no master key. limit bounds the refusals, and the products of each; 0 gives all.
func DescribeDestination(ctx context.Context, mirror *mirror.Store, ui UI, name string, limit int) (*DestinationDetail, error) {
	d, err := mirror.Destinations.Get(ctx, name)
	if err != nil {
		return nil, err
	}
	tallies, err := mirror.Destinations.Tallies(ctx, "", d)
	if err != nil {
		return nil, err
	}
	detail := &DestinationDetail{
		Destination: describeDestination(d, tallies[d.ID]), AddedAt: d.AddedAt, Definition: maskedDefinition(d.Definition),
		Secrets: tallies[d.ID].Secrets, WorkflowURL: ui.Workflow(workflows.PublishID(d.Name)),
	}
	detail.Refusals, err = mirror.Destinations.Refusals(ctx, d, limit)
	return detail, err
}

var (
	comment   = regexp.MustCompile(`(?m)(^|\s)#.*`)
	urlInText = regexp.MustCompile(`(?i)https?://[^\s"']+`)
)

// maskedDefinition masks the definition's URLs, and those in its comments, where an earlier one may
// have been left. If it cannot be sure of that, it withholds the text.
func maskedDefinition(text string) string {
	const withheld = "# not shown, since a URL in it could not be masked\n"
	definition, err := destination.Parse(text)
	if err != nil {
		return withheld
	}
	text = comment.ReplaceAllStringFunc(text, func(line string) string { return urlInText.ReplaceAllStringFunc(line, redact.URL) })
	for _, address := range []string{definition.URL, definition.Auth.TokenURL} {
		if !urlInText.MatchString(address) || redact.URL(address) == address {
			continue
		}
		if !strings.Contains(text, address) { // YAML can spell it with escapes, or over several lines
			return withheld
		}
		text = strings.ReplaceAll(text, address, redact.URL(address))
	}
	return text
}
