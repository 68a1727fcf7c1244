package destination

import (
	"slices"
	"strings"
	"time"
)

// Report says what a destination was sent during a few seconds. It goes into a workflow's history, so it has no product's content.
type Report struct {
	Counts
	Rounds []RoundReport `json:"rounds,omitempty"`

	// More says that products are waiting. WaitSeconds and WaitReason say if they have to wait longer.
	More        bool    `json:"more,omitempty"`
	WaitSeconds float64 `json:"wait_seconds,omitempty"`
	WaitReason  string  `json:"wait_reason,omitempty"`
	Stopped     string  `json:"stopped,omitempty"` // why nothing is sent, such as a pause

	bytes int
}

// Counts is how many changes had each result.
type Counts struct {
	Taken    int `json:"taken"`
	Failed   int `json:"failed,omitempty"` // and will be tried again
	SetAside int `json:"set_aside,omitempty"`
}

// Add adds other counts to these.
func (c *Counts) Add(other Counts) {
	c.Taken, c.Failed, c.SetAside = c.Taken+other.Taken, c.Failed+other.Failed, c.SetAside+other.SetAside
}

// RoundReport is the requests of one round.
type RoundReport struct {
	At      time.Time `json:"at"`
	Millis  int64     `json:"took_ms"`
	Answers []Answer  `json:"answers"`
}

// Answer is the products that got the same answer.
type Answer struct {
	Result   string   `json:"result"`
	Type     Type     `json:"type,omitempty"`
	Account  string   `json:"account"`
	Reason   string   `json:"reason,omitempty"`
	Answer   string   `json:"answer,omitempty"` // the beginning of the first one
	Products []string `json:"products"`

	status int
}

// Full reports whether the report is as large as one event of a history should be.
func (r *Report) Full() bool { return r.bytes > 128<<10 }

// AddRound adds the turns that were sent or set aside.
func (r *Report) AddRound(round Round, products []Settled) {
	const mostAnswers, reasonBytes, answerBytes = 50, 300, 1000
	report := RoundReport{At: round.Began.Truncate(time.Millisecond), Millis: round.Ended.Sub(round.Began).Milliseconds()}
	for _, s := range products {
		a := Answer{Result: r.count(s), Account: s.Account, Reason: clip(s.Result.Reason, reasonBytes), status: s.Result.Status}
		if a.Result == "" {
			continue
		}
		if s.Change != nil {
			a.Type = s.Change.Type
		}
		if len(report.Answers) >= mostAnswers && a.Reason != "" {
			a.Reason = "others; see joorsync destination show"
		}
		i := slices.IndexFunc(report.Answers, a.isLike)
		if i < 0 {
			i, report.Answers = len(report.Answers), append(report.Answers, a)
			r.bytes += 100 + reasonBytes
		}
		group := &report.Answers[i]
		if group.Answer == "" {
			group.Answer = clip(s.Result.Answer, answerBytes)
			r.bytes += len(group.Answer)
		}
		group.Products, r.bytes = append(group.Products, s.ID), r.bytes+len(s.ID)+3
	}
	if report.Answers != nil {
		r.Rounds = append(r.Rounds, report)
	}
}

// count counts a turn, and names its result. The name is empty if nothing was tried.
func (r *Report) count(s Settled) string {
	switch {
	case s.Result.Kind == NotSent || s.Result.Kind == NothingToSend:
		return ""
	case s.Result.Kind == Acknowledged:
		r.Taken++
		return "taken"
	case !s.Record.SetAsideAt.IsZero():
		r.SetAside++
		return "set aside"
	}
	r.Failed++
	return "failed"
}

func (a Answer) isLike(b Answer) bool {
	return a.Result == b.Result && a.Type == b.Type && a.Account == b.Account && a.Reason == b.Reason && a.status == b.status
}

func clip(text string, bytes int) string {
	if len(text) <= bytes {
		return text
	}
	return strings.ToValidUTF8(text[:bytes], "") + "…"
}
