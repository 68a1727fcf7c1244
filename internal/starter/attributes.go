package starter

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/operatorservice/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/temporal"
	"golang.org/x/sync/singleflight"
	"google.golang.org/grpc/codes"
)

// The search attributes, by which one query finds a product's workflows.
const (
	AccountAttribute = "JoorAccount"
	ProductAttribute = "JoorProduct"
)

func attributesOf(account, productID string) temporal.SearchAttributes {
	values := []temporal.SearchAttributeUpdate{temporal.NewSearchAttributeKeyKeyword(AccountAttribute).ValueSet(account)}
	if productID != "" {
		values = append(values, temporal.NewSearchAttributeKeyKeyword(ProductAttribute).ValueSet(productID))
	}
	return temporal.NewSearchAttributes(values...)
}

var escapeQuery = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

// ProductQuery is the search, for Temporal's UI or API, that lists the
// workflows of a product's deliveries. Temporal on PostgreSQL finds nothing for
// an ID with a double quote or a backslash, as it escapes those for MySQL.
func ProductQuery(account, productID string) string {
	return fmt.Sprintf(`%s="%s" AND %s="%s"`, AccountAttribute, escapeQuery.Replace(account), ProductAttribute, escapeQuery.Replace(productID))
}

// attributes remembers whether the namespace has the search attributes. A start
// that names a missing one fails, and Temporal Cloud does not let an application
// add them. So a delivery must be able to start without them.
type attributes struct {
	registering        singleflight.Group
	answered, warned   atomic.Bool
	addedAt, refusedAt atomic.Int64 // Unix time
}

// registerAttributes adds the attributes, unless Temporal has already accepted or refused them.
func (s *Starter) registerAttributes(ctx context.Context) {
	a := &s.attributes
	if a.answered.Load() {
		return
	}
	const keyword = enums.INDEXED_VALUE_TYPE_KEYWORD
	_, err, _ := a.registering.Do("", func() (any, error) {
		return s.Client.OperatorService().AddSearchAttributes(ctx, &operatorservice.AddSearchAttributesRequest{
			Namespace: s.namespace, SearchAttributes: map[string]enums.IndexedValueType{AccountAttribute: keyword, ProductAttribute: keyword},
		})
	})
	switch serviceerror.ToStatus(err).Code() {
	case codes.OK, codes.AlreadyExists:
		a.addedAt.Store(time.Now().Unix())
		a.answered.Store(true)
	case codes.PermissionDenied, codes.Unimplemented, codes.InvalidArgument:
		a.answered.Store(true)
	default: // the next start tries again
	}
}

// usable is false for a while after a refusal, so that not every start has to fail once.
func (a *attributes) usable() bool {
	return time.Since(time.Unix(a.refusedAt.Load(), 0)) > 10*time.Second
}

// lackedAttributes reports whether a start failed because the attributes are
// missing. It then makes usable false, unless they have only just been added.
func (s *Starter) lackedAttributes(err error) bool {
	a := &s.attributes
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
		s.log.Warn("starting workflows without search attributes until the namespace has them, as keywords",
			"attributes", []string{AccountAttribute, ProductAttribute}, "cause", invalid.Message)
	}
	return true
}
