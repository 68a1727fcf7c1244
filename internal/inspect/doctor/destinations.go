package doctor

import (
	"context"

	"joorsync/internal/inspect"
	"joorsync/internal/inspect/problems"
	"joorsync/internal/store/mirror"
)

// destinations gives a finding for each problem of a destination, or one that it has none.
// It goes by what the workers have recorded, since a request would change the receiver.
func (d doctor) destinations(ctx context.Context, mirror *mirror.Store) (findings []Finding) {
	const check = "destination"
	var all []inspect.Destination
	read := d.check(ctx, check, func(ctx context.Context) Finding {
		var err error
		if all, err = inspect.Destinations(ctx, mirror, d.Account); err != nil {
			return failed(err, "Give DATABASE_URL the role that owns the schema joor.")
		}
		return Finding{Status: OK}
	})
	if read.Status != OK {
		return []Finding{read}
	}
	for _, destination := range all {
		found := problems.OfDestination(destination)
		if len(found) == 0 {
			findings = append(findings, passed("%s has no problem; its state is %s", destination.Name, destination.State).as(check))
		}
		for _, p := range found {
			f := warned(p.Sentence, p.Remedy).as(check)
			if p.Kind == problems.DestinationStuck {
				f.Status = Fail
			}
			findings = append(findings, f)
		}
	}
	return findings
}
