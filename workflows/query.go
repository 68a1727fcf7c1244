package workflows

import (
	"fmt"
	"strings"
)

var escapeQuery = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

// ProductQuery is the search, for Temporal's UI or API, that lists the
// workflows of a product's deliveries.
func ProductQuery(account, productID string) string {
	return fmt.Sprintf(`%s="%s" AND %s="%s"`,
		AccountAttribute.GetName(), escapeQuery.Replace(account), ProductAttribute.GetName(), escapeQuery.Replace(productID))
}
