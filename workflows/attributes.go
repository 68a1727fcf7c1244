package workflows

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"sync/atomic"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/operatorservice/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"
	"golang.org/x/sync/singleflight"
	"google.golang.org/grpc/codes"
)

// attributes knows whether the namespace has our search attributes. A start
// that names a missing one fails, and Temporal Cloud does not let an
// application add them, so a delivery must be able to go without.
type attributes struct {
	client    client.Client
	namespace string
	log       *slog.Logger

	flight    singleflight.Group
	settled   atomic.Bool
	warned    atomic.Bool
	addedAt   atomic.Int64 // Unix time
	refusedAt atomic.Int64
}

// register adds the attributes, unless Temporal has already given a firm answer.
func (a *attributes) register(ctx context.Context) {
	if a.settled.Load() {
		return
	}
	_, err, _ := a.flight.Do("", func() (any, error) {
		return a.client.OperatorService().AddSearchAttributes(ctx, &operatorservice.AddSearchAttributesRequest{
			Namespace: a.namespace,
			SearchAttributes: map[string]enums.IndexedValueType{
				AccountAttribute.GetName(): AccountAttribute.GetValueType(),
				ProductAttribute.GetName(): ProductAttribute.GetValueType(),
			},
		})
	})
	switch serviceerror.ToStatus(err).Code() {
	case codes.OK, codes.AlreadyExists:
		a.addedAt.Store(time.Now().Unix())
		a.settled.Store(true)
	case codes.PermissionDenied, codes.Unimplemented, codes.InvalidArgument:
		a.settled.Store(true)
	default: // the next start tries again
	}
}

// usable is false for a while after a refusal, to spare each start a failed try.
func (a *attributes) usable() bool {
	return time.Since(time.Unix(a.refusedAt.Load(), 0)) > 10*time.Second
}

// refused reports whether a start failed for want of the attributes. If it did,
// usable tells whether to try with them again.
func (a *attributes) refused(err error) bool {
	invalid, ok := errors.AsType[*serviceerror.InvalidArgument](err)
	if !ok || !strings.Contains(invalid.Message, "search attribute") {
		return false
	}
	if time.Since(time.Unix(a.addedAt.Load(), 0)) < 15*time.Second {
		time.Sleep(100 * time.Millisecond) // the server sees new attributes a few seconds late
		return true
	}
	a.refusedAt.Store(time.Now().Unix())
	if !a.warned.Swap(true) {
		a.log.Warn("starting workflows without search attributes until the namespace has them, as keywords",
			"attributes", []string{AccountAttribute.GetName(), ProductAttribute.GetName()}, "cause", invalid.Message)
	}
	return true
}
