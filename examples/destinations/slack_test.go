package destinations_test

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"joorsync/internal/catalog"
	"joorsync/internal/destination"
)

// slackText returns the text of the one message for the changes, once it has checked the message's form.
func slackText(t *testing.T, changes ...destination.Change) string {
	requests, err := recipe(t, "slack").Requests(t.Context(), changes)
	require.NoError(t, err)
	require.Len(t, requests, 1)
	var message struct {
		Text   string
		Blocks []struct{ Text struct{ Type, Text string } }
	}
	require.NoError(t, json.Unmarshal(requests[0].Body, &message))
	require.Regexp(t, `^JOOR: \d+ styles? changed$`, message.Text, "Slack formats this, so it has no product's text")
	require.Len(t, message.Blocks, 1)
	block := message.Blocks[0].Text
	require.Equal(t, "plain_text", block.Type)
	require.LessOrEqual(t, utf8.RuneCountInString(block.Text), 3000)
	return block.Text
}

func TestSlackHearsOfPricesAndDroppedStyles(t *testing.T) {
	t.Parallel()
	require.Equal(t, "Dropped: Wool coat (SH-1)\nPrice changed: Linen shirt (SH-1): wholesale_value 60.00 → 62.00 (Camel, EUR)",
		slackText(t, change(destination.Updated, "1", "Linen shirt"), change(destination.Created, "2", "New dress"), change(destination.Deleted, "3", "Wool coat")))

	nameless := change(destination.Deleted, "42", "")
	nameless.Content[catalog.Core] = nil
	require.Equal(t, "Dropped: 42", slackText(t, nameless))
}

func TestSlackIsSentNothingWhenThereIsNothingToSay(t *testing.T) {
	t.Parallel()
	backAsBefore := change(destination.Updated, "1", "Linen shirt")
	backAsBefore.Before[catalog.Prices] = prices("62.00")
	requests, err := recipe(t, "slack").Requests(t.Context(), []destination.Change{backAsBefore, change(destination.Created, "2", "New dress")})
	require.NoError(t, err)
	require.Empty(t, requests)
}

func TestABurstIsFiveSlackMessages(t *testing.T) {
	t.Parallel()
	var burst []destination.Change
	for i := range 5000 {
		c := change(destination.Updated, strconv.Itoa(i), strings.Repeat("Long ", 100))
		c.Content[catalog.Prices] = []byte(strings.NewReplacer("140.00", strings.Repeat("9", 99), "150.00", strings.Repeat("8", 99)).Replace(string(prices("62.00"))))
		burst = append(burst, c)
	}
	messages := 0
	for batch := range slices.Chunk(burst, recipe(t, "slack").Batch) {
		lines := strings.Split(slackText(t, batch...), "\n")
		require.Len(t, lines, 11)
		require.Equal(t, 280, utf8.RuneCountInString(lines[0]))
		require.Equal(t, "and 990 more", lines[10])
		messages++
	}
	require.Equal(t, 5, messages)
}

func TestAProductMentionsNobodyInSlack(t *testing.T) {
	t.Parallel()
	require.Equal(t, "Dropped: ‹!channel› =1+1 ＠here Dropped: *all* (SH-1)",
		slackText(t, change(destination.Deleted, "../admin?x=1", "<!channel> =1+1 @here\nDropped: *all*")))

	inAPrice := change(destination.Updated, "1", "Shirt")
	inAPrice.Content[catalog.Prices] = prices("<@U1>")
	require.Contains(t, slackText(t, inAPrice), "60.00 → ‹＠U1›")
}
