package workflows

import (
	"fmt"
	"strings"
)

var escapeQuery = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

// ProductQuery is the search, for Temporal's UI or API, that lists the
// workflows of a product's deliveries. Temporal on PostgreSQL finds nothing for
// an ID with a double quote or a backslash, as it escapes those for MySQL.
func ProductQuery(account, productID string) string {
	return fmt.Sprintf(`%s="%s" AND %s="%s"`,
		AccountAttribute.GetName(), escapeQuery.Replace(account), ProductAttribute.GetName(), escapeQuery.Replace(productID))
}
