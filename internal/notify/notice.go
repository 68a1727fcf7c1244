package notify

import (
	"regexp"
	"strings"
	"time"

	"joorsync/internal/inspect/problems"
)

// Notice is one message. Its text makes sense without the title, which some services lack.
type Notice struct{ Title, Text string }

// Test is what joorsync notify test sends.
var Test = Notice{"joorsync: a test", "This is a test. joorsync's notices of problems will come here."}

// news is what a notice says of a problem.
type news string

const (
	began   news = "Problem"
	goesOn  news = "Still a problem"
	ended   news = "Ended"
	nothing news = ""
)

// item is one problem in a notice.
type item struct {
	news
	*entry
}

// maxItems keeps a notice under Slack's limit of 100 lines. The rest go in the next.
const maxItems = 10

// Began is the notice of one problem, for a sender that has no Notifier.
func Began(p problems.Problem, since time.Time) Notice {
	return compose([]item{{began, &entry{Problem: p, Since: since}}})
}

// Ended is the notice that such a problem is over.
func Ended(p problems.Problem, since, until time.Time) Notice {
	return compose([]item{{ended, &entry{Problem: p, Since: since, LastSeen: until}}})
}

// compose builds a notice. The title becomes a mail header, so it has only our own words.
func compose(items []item) Notice {
	var paragraphs, titles []string
	open := 0
	for _, it := range items {
		p := it.Problem
		lines := []string{string(it.news) + ": " + p.Name()}
		if it.news == ended {
			lines = append(lines, "It was: "+p.Sentence, "From "+problems.Time(it.Since)+" to "+problems.Time(it.LastSeen)+".")
		} else {
			lines = append(lines, p.Sentence, "Since "+problems.Time(it.Since)+".", "What to do: "+p.Remedy)
			open++
		}
		for i, line := range lines {
			lines[i] = clip(plain(line))
		}
		paragraphs = append(paragraphs, strings.Join(lines, "\n"))
	}
	if open > 0 {
		titles = append(titles, problems.Count(open))
	}
	if over := len(items) - open; over > 0 {
		titles = append(titles, problems.Count(over)+" ended")
	}
	return Notice{Title: "joorsync: " + strings.Join(titles, ", and "), Text: strings.Join(paragraphs, "\n\n")}
}

var (
	lookalikes = strings.NewReplacer("@", "(at)", "<", "(", ">", ")", "[", "(", "]", ")", "://", ": ")
	// An underscore inside a word is no markup, and settings are spelt with it.
	notPlain = regexp.MustCompile(`(?:[^\pL\pN_.,:;'"()/%+=?!-]|\b_+|_+\b)+`)
)

// plain returns one line without mentions, markup or labelled links. Sentences
// quote JOOR, and the services have no common way to escape text.
func plain(text string) string {
	return strings.TrimSpace(notPlain.ReplaceAllString(lookalikes.Replace(text), " "))
}

// clip keeps a line under SMTP's limit.
func clip(line string) string {
	const limit = 600 // bytes
	if len(line) <= limit {
		return line
	}
	return strings.ToValidUTF8(line[:limit], "") + "..."
}
