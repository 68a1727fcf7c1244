package joorsim

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// repairStory plays changes to one product, and then judges a repair of it.
type repairStory struct{ *Sim }

const storyID = "100001"

func (s repairStory) accept(d Delivery) { s.record(Attempt{Delivery: d, Answer: Answer{Status: 200}}) }

// value returns a part of the product as it is now, as an export in a style would give it.
func (s repairStory) value(part string, style ExportStyle) []byte {
	return exported(s.Catalog, storyID, style).parts[slices.Index(Parts[:], part)]
}

func (s repairStory) live(part string) []byte { return s.value(part, ExportStyle{}) }

func repairNow(part string, ours, theirs []byte) repair {
	return repair{ProductID: storyID, Part: part, Ours: ours, Theirs: theirs, WorkflowID: "run", At: moment()}
}

// rollBack ties the prices, passes the delivery to send, and repairs back to the old prices.
func (s repairStory) rollBack(send func(Delivery)) repair {
	old := s.live("prices")
	send(s.Tie(storyID, SKUs))
	return repairNow("prices", s.live("prices"), old)
}

// dropField has the export omit a path, and repairs a stale part to what that export gives.
func (s repairStory) dropField(part, path string, section Section) repair {
	style := ExportStyle{Omit: []string{path}}
	s.SetExport(style)
	ours := s.live(part)
	s.Lose(s.Edit(storyID, section))
	return repairNow(part, ours, s.value(part, style))
}

func TestWrongRepairs(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		play func(repairStory) repair
		want string // empty if the repair is not wrong
	}{
		"a delivered value is rolled back": {func(s repairStory) repair { return s.rollBack(s.accept) }, "lost the right prices"},
		"the catalog changes after the roll-back": {func(s repairStory) repair {
			defer s.Edit(storyID, SKUs)
			return s.rollBack(s.accept)
		}, "lost the right prices"},
		"an unchanged value is replaced": {func(s repairStory) repair {
			s.Lose(s.Edit(storyID, Core))
			return repairNow("prices", s.live("prices"), nil)
		}, "lost the right prices"},
		"ours has the extra fields": {func(s repairStory) repair {
			return repairNow("images", s.value("images", ExportStyle{Extra: true}), []byte("[]"))
		}, "lost the right images"},
		"only the extra fields are added": {func(s repairStory) repair {
			return repairNow("images", s.live("images"), s.value("images", ExportStyle{Extra: true}))
		}, ""},
		"a lost change is repaired": {func(s repairStory) repair {
			old := s.live("prices")
			s.Lose(s.Edit(storyID, SKUs))
			return repairNow("prices", old, s.live("prices"))
		}, ""},
		"the delivery is accepted after the repair": {func(s repairStory) repair {
			var late Delivery
			defer func() { s.accept(late) }()
			return s.rollBack(func(d Delivery) { late = d })
		}, ""},
		"a lost delivery makes ours right by chance": {func(s repairStory) repair {
			s.accept(s.Clear(storyID, Images))
			s.Lose(s.Edit(storyID, Images))
			between := s.live("images")
			s.Lose(s.Clear(storyID, Images))
			s.accept(s.Edit(storyID, Core)) // says nothing of the images
			return repairNow("images", s.live("images"), between)
		}, ""},
		"the product is deleted": {func(s repairStory) repair {
			ours := s.live("prices")
			s.accept(s.Delete(storyID))
			return repairNow("prices", ours, []byte("[]"))
		}, ""},
		"a whole product goes": {func(s repairStory) repair { return repairNow("product", s.live("core"), nil) }, ""},

		"an omitted field of core is dropped": {func(s repairStory) repair {
			return s.dropField("core", "description", Core)
		}, "lost the unexported description"},
		"an omitted field in a list is dropped": {func(s repairStory) repair {
			return s.dropField("colors", "colors.skus.barcode", SKUs)
		}, "lost the unexported colors.skus.barcode"},
		"an omitted list is emptied, and the style changes later": {func(s repairStory) repair {
			defer s.SetExport(ExportStyle{})
			return s.dropField("collections", "collections", Collections)
		}, "lost the unexported collections"},
		"an omitted field is kept": {func(s repairStory) repair {
			r := s.dropField("core", "description", Core)
			r.Theirs = s.live("core")
			return r
		}, ""},
		"ours never had the omitted field": {func(s repairStory) repair {
			ours := s.value("core", ExportStyle{Omit: []string{"description"}})
			r := s.dropField("core", "description", Core)
			r.Ours = ours
			return r
		}, ""},
		"a list with an omitted field is rightly emptied": {func(s repairStory) repair {
			s.SetExport(ExportStyle{Omit: []string{"prices.retail_value"}})
			ours := s.live("prices")
			s.Lose(s.Clear(storyID, SKUs))
			return repairNow("prices", ours, s.live("prices"))
		}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			sim := New(Options{Products: 1})
			t.Cleanup(sim.Close)
			wrong := sim.findWrongRepairs([]repair{test.play(repairStory{sim})})
			if test.want == "" {
				require.Empty(t, wrong)
				return
			}
			require.Len(t, wrong, 1)
			require.Contains(t, wrong[0].String(), storyID+" "+test.want+" to a repair by run")
		})
	}
}
