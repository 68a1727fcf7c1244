package joor

import (
	"errors"
	"io"
)

// ReadFile streams the rows of a saved export, and returns the place at its end. Place.UnmetPromise is
// set if the file is one saved page that promises another. An error from each is returned
// unchanged, and any other is an *Error.
func (f Fields) ReadFile(file io.Reader, each func(Row) error) (Place, error) {
	var page pageSummary
	products := f.productList()
	products.otherPaths = []string{dataKey} // a file need not come from the account's export
	envelope, err := products.read(file, func(row Row) error {
		page.rows++
		return each(row)
	})
	if failure, ok := errors.AsType[*Error](err); ok {
		secrets{}.scrub(failure)
	}
	page.pagingInfo = envelope.pagingInfo(f)
	end := Place{}.advance(page, NoPages)
	end.Pages = 0
	return end, err
}
