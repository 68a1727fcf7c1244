package problems

import (
	"cmp"
	"fmt"
	"math"
	"strings"
	"time"

	"joorsync/internal/catalog"
	"joorsync/internal/inspect"
	"joorsync/internal/redact"
	"joorsync/internal/store/destinations"
)

const (
	// outageGrace lets a receiver restart, and leaves time for the next try, which can be 3 minutes off.
	outageGrace = 10 * time.Minute
	// longestRequest is the highest timeout that a definition can have.
	longestRequest = 10 * time.Minute
	// lagGrace is longer than destinations.RecentTime, so a burst that caused the lag does not also count as recent.
	lagGrace = 2 * destinations.RecentTime
	// forgottenAfter is how long a person's own pause may keep products waiting.
	forgottenAfter = 24 * time.Hour
)

// destination is the facts about one destination. Each of its rules returns a problem, or nil.
type destination struct{ inspect.Destination }

// OfDestination gives at most one reason why products wait, and another problem if some are set aside.
func OfDestination(facts inspect.Destination) (list []Problem) {
	d := destination{facts}
	waits := d.paused()
	if d.Pause == nil {
		waits = cmp.Or(d.lacksSecret(), d.failing(), d.stalled(), d.lagging())
	}
	for _, p := range []*Problem{waits, d.setAside()} {
		if p != nil {
			p.Subject = d.Name
			list = append(list, *p)
		}
	}
	return list
}

func (d destination) paused() *Problem {
	if d.Pause == nil {
		return nil
	}
	p := &Problem{Kind: DestinationPaused, Since: &d.Pause.Since}
	switch {
	case d.Pause.By == inspect.ByRestore:
		p.Sentence = "The mirror was restored or has failed over, and may be a copy, so nothing is sent to " + d.Name + "."
		p.Remedy = "If this is the real mirror, run " + d.command("resume") + ". If it is a copy, run " + d.command("remove") + "."
	case d.Pause.By == inspect.ByReceiver:
		p.Sentence = d.Name + " is paused, since its receiver wants no more requests. It answered: " + excerpt(d.Pause.Answer)
		p.Remedy = "Once the receiver or the URL is mended, run " + d.command("resume") + ". If it is gone for good, run " + d.command("remove") + "."
	case min(d.Now.Sub(d.Pause.Since), d.Lag()) > forgottenAfter:
		p.Sentence = "A person paused " + d.Name + " over a day ago. " + d.waiting()
		p.Remedy = "Run " + d.command("resume") + ", or " + d.command("remove") + ". The history is not pruned past what waits."
	default:
		return nil
	}
	return p
}

func (d destination) lacksSecret() *Problem {
	if len(d.MissingSecrets) == 0 {
		return nil
	}
	return &Problem{
		Kind:     DestinationStuck,
		Sentence: "Nothing can be sent to " + d.Name + " without its secret " + strings.Join(d.MissingSecrets, " and ") + ". " + d.waiting(),
		Remedy:   "Run " + d.command("secret") + " " + d.MissingSecrets[0] + ", which reads the value from standard input.",
	}
}

func (d destination) failing() *Problem {
	f := d.Failure
	if f == nil {
		return nil
	}
	grace, cause, remedy := outageGrace, " The last try got: "+excerpt(f.Answer), "Nothing is dropped, and it goes on once the receiver works."
	switch {
	case f.Answer == "": // waiting cannot mend this
		grace, cause, remedy = 0, " No request can be made: "+f.Reason, "Nothing is dropped, and it goes on once that is mended."
	case strings.HasPrefix(f.Answer, "429"): // the receiver works, and sets the pace
		grace, remedy = lagGrace, "Nothing is dropped. Lower its rate, or raise the receiver's limit."
	case d.TakenAt.IsZero(): // there is no sign that it was ever right
		grace, remedy = 0, "It has never taken anything, so check its URL and secrets. Correct the URL with "+d.command("update")+" --url URL."
	}
	if d.Now.Sub(f.Since) < grace {
		return nil
	}
	if f.Answer != "" && !strings.HasPrefix(f.Answer, f.Reason) { // such as where a redirect leads, or what errors found in a 200
		cause = " " + f.Reason + "." + cause
	}
	return &Problem{
		Kind: DestinationStuck, Since: &f.Since, Sentence: "Nothing goes through to " + d.Name + ". " + d.waiting() + cause,
		Remedy: remedy + " See " + d.command("show") + ".",
	}
}

// stalled is for products that nobody tries to send. A wait for the rate or for Retry-After ends at NextTry.
func (d destination) stalled() *Problem {
	due := catalog.Latest(catalog.Latest(d.Tally.WaitingSince, d.TakenAt), d.NextTry)
	if d.Waiting == 0 || d.Now.Sub(due) < outageGrace+longestRequest {
		return nil
	}
	return &Problem{
		Kind: DestinationStuck, Since: &due, Sentence: "No worker is sending to " + d.Name + ". " + d.waiting(),
		Remedy: "Check that a worker runs and reaches Temporal. " + d.command("show") + " links to its workflow, whose pending activity has any error.",
	}
}

// lagging spares a large load for as long as it shrinks.
func (d destination) lagging() *Problem {
	t := d.Tally
	p := &Problem{Kind: DestinationLagging, Since: &t.WaitingSince}
	switch {
	case d.Lag() < lagGrace:
		return nil
	case t.UntriedSince.IsZero() || d.Now.Sub(t.UntriedSince) < lagGrace:
		if d.Failure != nil && d.Now.Sub(d.TakenAt) > lagGrace {
			return nil // nothing else goes through either, which is for failing to judge
		}
		p.Sentence = "Some products keep failing at " + d.Name + ", while others go through. " + d.waiting()
		p.Remedy = "Its workflow has their IDs and answers, and " + d.command("show") + " links to it. If they time out, raise its timeout."
	case 2*t.RecentlyChanged > t.RecentlyTaken:
		p.Sentence = fmt.Sprintf("%s is hours behind and hardly gains: in the last hour it took %s, and %d more began to wait. %s",
			d.Name, countProducts(t.RecentlyTaken), t.RecentlyChanged, d.waiting())
		p.Remedy = "Nothing is dropped. Raise its rate, batch or concurrency, or narrow its filter or parts, with " + d.command("update") + "."
	default:
		return nil
	}
	return p
}

func (d destination) setAside() *Problem {
	example := d.SetAsideExample
	if example == nil {
		return nil
	}
	return &Problem{
		Kind: DestinationSetAside, Since: &d.Tally.SetAsideSince,
		Sentence: fmt.Sprintf("%s has %s set aside, such as %s of account %s: %s",
			d.Name, countProducts(d.SetAside), example.ProductID, example.Account, example.Reason),
		Remedy: d.command("show") + " has the whole answers. Mend the product, the definition or the receiver, and run " + d.command("retry") + ".",
	}
}

func (d destination) command(word string) string {
	return "joorsync destination " + word + " " + d.Name
}

func (d destination) waiting() string {
	limit := math.MaxInt
	if d.MoreWaiting {
		limit = d.Waiting
	}
	return counted(d.Waiting, limit, "product waits", "products wait") + "."
}

func countProducts(n int) string { return counted(n, math.MaxInt, "product", "products") }

// excerpt is the beginning of a receiver's answer, on one line.
func excerpt(answer string) string { return redact.Line(answer, 200) }
