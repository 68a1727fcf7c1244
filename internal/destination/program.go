package destination

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"

	"joorsync/internal/catalog"
	"joorsync/internal/catalog/diff"
	"joorsync/internal/destination/jq"
	"joorsync/internal/destination/yamlfile"
	"joorsync/internal/redact"
)

// functions is what a definition's programs have beyond jq's own.
var functions = jq.Functions{"differences": differences, "sha256": hash}

// differences lists what a change does to the parts that it names. A creation or a deletion has none.
func differences(input any) (any, error) {
	change, _ := input.(map[string]any)
	data, _ := change["data"].(map[string]any)
	before, _ := data["before"].(map[string]any)
	product, _ := data["product"].(map[string]any)
	if before == nil || product == nil {
		return nil, errors.New("its input must be one change")
	}
	type difference struct {
		diff.Entry
		Part string `json:"part"`
		Text string `json:"text"`
	}
	var found []difference
	for _, part := range catalog.AllParts.Names() {
		was, changed := before[part]
		if !changed || change["type"] != string(Updated) {
			continue
		}
		entries, err := diff.Compare(jq.Encode(was), jq.Encode(product[part]))
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			found = append(found, difference{entry, part, entry.String()})
		}
	}
	text, err := json.Marshal(found)
	if err != nil {
		return nil, err
	}
	return jq.Decode(text)
}

// hash makes an ID that any receiver takes out of any text.
func hash(input any) (any, error) {
	text, ok := jq.Text(input)
	if !ok {
		return nil, fmt.Errorf("its input must be a string, and is %s", jq.Kind(input))
	}
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:]), nil
}

// programError makes a short line of a program's failure, which may quote a whole product.
func programError(key string, err error) error {
	if errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("%s: %w", key, err)
	}
	return errors.New(key + ": " + redact.Line(err.Error(), mostReasonBytes))
}

// outputObject checks that a program's output is an object with known keys, and no null.
// Null is what a mistyped field gives, so it never stands for a default.
func outputObject(output any, known ...string) (map[string]any, error) {
	object, ok := output.(map[string]any)
	if !ok {
		return nil, fmt.Errorf("it gave %s, and must give objects, or empty for none", jq.Kind(output))
	}
	for _, key := range slices.Sorted(maps.Keys(object)) {
		if !slices.Contains(known, key) {
			return nil, errors.New("its output has an " + yamlfile.Unknown("key", key, known))
		}
		if object[key] == nil {
			return nil, fmt.Errorf("its output's %s is null: give it a value, or leave it out", key)
		}
	}
	return object, nil
}
