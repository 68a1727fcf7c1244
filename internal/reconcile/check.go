package reconcile

import "fmt"

// Ending says whether an export is whole. Only a complete one proves that a
// product is absent.
type Ending string

// The endings.
const (
	Complete   Ending = "complete"
	Empty      Ending = "empty"
	Partial    Ending = "maybe cut short"
	WrongCount Ending = "wrong count"
	Unfinished Ending = "unfinished"
	Unchecked  Ending = "unchecked" // a file that was not given as complete
)

// Filter is how the export answers when it is asked for products by ID.
type Filter string

// What a run can find out about the filter.
const (
	FilterUntried Filter = ""
	FilterWorks   Filter = "works"
	FilterIgnored Filter = "is ignored"    // other products came
	FilterBroken  Filter = "finds nothing" // not even products that the export is known to have
	FilterRefused Filter = "gives an error"
)

// Evidence is what a run has learnt about whether its export is whole.
type Evidence struct {
	File            bool `json:"file,omitempty"`
	SomeProducts    bool `json:"some_products,omitempty"` // the run is not for the whole catalog
	ExpectCount     int  `json:"expect_count,omitempty"`
	GivenAsComplete bool `json:"complete,omitempty"` // --complete: a person says that the file is whole
	ReadingFailed   bool `json:"reading_failed,omitempty"`

	Reading

	Filter    Filter `json:"filter,omitempty"`
	FoundByID int    `json:"recalled,omitempty"` // products that the pages lacked, and that came by ID
	Listed    int    `json:"listed,omitempty"`   // how many GET /products lists; 0 if it could not be asked

	Counts
}

// Answer counts what came for one request by ID. Controls are products that JOOR is known
// to have. They are asked for too, to tell a real "not found" from a broken filter.
type Answer struct {
	Asked, Came            int
	Controls, ControlsCame int
}

// IsReliable reports whether the products that did not come are really absent. If only
// one product came, that proves little: JOOR may have read only the first ID.
func (a Answer) IsReliable() bool {
	return a.Came == a.Asked || a.ControlsCame > 0 || a.Came > min(1, a.Controls)
}

// Counts compares the products of an export with those known otherwise.
type Counts struct {
	Products     int `json:"products"`                // products that have a row
	LacksListed  int `json:"lacks_listed,omitempty"`  // products without a row, though GET /products lists them
	LacksOurs    int `json:"lacks_ours,omitempty"`    // products without a row that are live in the mirror
	LiveProducts int `json:"live_products,omitempty"` // live products in the mirror
}

// Check is whether an export is whole, and why.
type Check struct {
	Ending   Ending   `json:"ending"`
	Read     int      `json:"read"`
	Evidence []string `json:"evidence"`
	Failure  string   `json:"failure,omitempty"` // set if the ending fails the run
}

// ListLimit is about where JOOR is said to cut off a list that has no pages.
const ListLimit = 4000

// MayBeCutOff reports whether GET /products may have had more than it listed.
func MayBeCutOff(listed int) bool { return listed > ListLimit*9/10 }

// ListsAll reports whether GET /products is known to have listed every product.
func ListsAll(listed int) bool { return listed > 0 && !MayBeCutOff(listed) }

// MayHaveSecondPage reports whether an export of one page may still have more. JOOR may
// have ignored our way of asking for the second page, and a total that it states
// may count only the first.
func (e Evidence) MayHaveSecondPage() bool {
	return e.Pages == 1 && e.UnmetPromise == "" && e.ExpectCount == 0 && !ListsAll(e.Listed)
}

// maxShifted is the most products that paging is assumed to skip, however many pages there are.
const maxShifted = 100

// TooManyFoundByID reports whether more products came only by ID than paging explains.
// A delete between two pages shifts the rows, so that the second skips one product.
func (e Evidence) TooManyFoundByID() bool { return e.FoundByID > min(e.Pages, maxShifted) }

// Check decides whether the export is whole.
func (e Evidence) Check() Check {
	check := Check{Ending: Partial, Read: e.Products + e.WithoutID}
	because := func(ending Ending, format string, args ...any) Check {
		check.Ending, check.Evidence = ending, []string{fmt.Sprintf(format, args...)}
		return check
	}
	switch {
	case e.ReadingFailed:
		return because(Unfinished, "the export was not read to its end")
	case e.ExpectCount > 0 && e.ExpectCount != check.Read:
		check.Failure = fmt.Sprintf("the export has %d products, and %d were expected", check.Read, e.ExpectCount)
		return because(WrongCount, "%s", check.Failure)
	case e.MostlyBad() && !e.SomeProducts:
		check.Failure = fmt.Sprintf("%d of the export's %d rows are not products in the webhook's shape: %s", e.Bad, e.Rows, e.FirstFault)
		return because(Partial, "most of its rows are bad")
	case e.Rows == 0:
		return because(Empty, "the export is empty")
	case e.WithoutID > 0:
		return because(Partial, "a bad row has no readable ID, and could be any product")
	case e.ExpectCount > 0:
		return because(Complete, "the export has the %d products that were expected", e.ExpectCount)
	}
	if check.Evidence = e.reasonsAgainst(); check.Evidence != nil {
		return check
	}
	switch {
	case e.File && e.GivenAsComplete:
		return because(Complete, "the file was given as complete")
	case e.File:
		return because(Unchecked, "a file may hold only some products, unless --complete or --expect-count says otherwise")
	}
	check.Ending, check.Evidence = Complete, e.reasonsFor()
	return check
}

func (e Evidence) reasonsAgainst() (reasons []string) {
	note := func(holds bool, format string, args ...any) {
		if holds {
			reasons = append(reasons, fmt.Sprintf(format, args...))
		}
	}
	note(e.UnmetPromise != "", "%s", e.UnmetPromise)
	read := e.Products
	if e.SomeProducts {
		read = e.Rows
	}
	note(read < e.Total, "the export states a total of %d, and has %d products", e.Total, read)
	if e.File {
		return reasons
	}

	note(e.TooManyFoundByID(), "its %s lacked %d products that it has when asked by ID", Plural(e.Pages, "page"), e.FoundByID)
	if e.SomeProducts && e.Filter != FilterIgnored {
		note(e.Filter != FilterWorks, "asked by ID, it did not give even the products that it is known to have")
		return reasons
	}
	// If the filter works, these were also asked for by ID. A few may be too new for the export.
	note(e.LacksListed > 0 && (e.Filter != FilterWorks || isLargeShare(e.LacksListed, e.Products+e.LacksListed)),
		"it lacks %s that GET /products lists", Plural(e.LacksListed, "product"))
	note(!e.SomeProducts && e.Filter != FilterWorks && e.Listed == 0 && isLargeShare(e.LacksOurs, e.LiveProducts),
		"it lacks %d of our %d products, and neither it nor GET /products can be asked about them", e.LacksOurs, e.LiveProducts)
	note(e.Pages == 1 && e.Rows == ListLimit && e.Total == 0 && e.Listed <= ListLimit,
		"it has no pages and exactly %d rows, which is where JOOR cuts off its lists", ListLimit)
	return reasons
}

func (e Evidence) reasonsFor() []string {
	if e.SomeProducts && e.Filter == FilterWorks {
		return []string{"the export answered for each product by its ID"}
	}
	reasons := []string{fmt.Sprintf("the export ended after %s, and promised no more", Plural(e.Pages, "page"))}
	if e.Total > 0 {
		reasons = append(reasons, fmt.Sprintf("it has the total of %d that it states", e.Total))
	}
	if e.FoundByID > 0 {
		reasons = append(reasons, fmt.Sprintf("asked by ID for what its pages lacked, it had %d more, which shifting pages explain", e.FoundByID))
	} else if e.Filter == FilterWorks {
		reasons = append(reasons, "asked by ID for what its pages lacked, it had none of that")
	}
	switch {
	case e.LacksListed > 0:
		reasons = append(reasons, fmt.Sprintf("it lacks only %s that GET /products lists, which may be too new for it", Plural(e.LacksListed, "product")))
	case e.Listed > 0:
		reasons = append(reasons, fmt.Sprintf("it has all %d products that GET /products lists", e.Listed))
	}
	return reasons
}

// Plural writes a count and its noun.
func Plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
