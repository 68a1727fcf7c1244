package sheet

import (
	"cmp"
	"fmt"

	"joorsync/internal/catalog"
	"joorsync/internal/catalog/tree"
)

// productLayout makes the tables of products. It holds the shape of each part.
type productLayout [catalog.NumParts]*shape

func newProductLayout() (layout productLayout) {
	for part := range catalog.NumParts {
		layout[part] = &shape{neverKeyed: part == catalog.Core, isPart: part != catalog.Core}
	}
	return layout
}

func (l productLayout) learn(product Product) error {
	for part := range catalog.NumParts {
		node, err := product.parse(part)
		if err != nil {
			return err
		}
		l[part].learn(node)
	}
	return nil
}

func (p Product) parse(part catalog.Part) (tree.Node, error) {
	node, err := tree.Parse(p.Parts[part])
	if err != nil {
		return node, fmt.Errorf("%s of product %s in account %s: %w", part, p.ProductID, p.Account, err)
	}
	return node, nil
}

// section makes one kind of row: that of the product itself, or those of one list.
type section struct {
	name string
	part catalog.Part
	// rows emits the product's rows, given the JSON of the part and the cells that say whose they are.
	rows func(product Product, node tree.Node, identity row, emit emitRow) error
}

// tables gives a workbook a table for each section. A CSV file has all sections in one table.
func (l productLayout) tables(o Options, products *spool[Product]) []*table {
	for _, shape := range l {
		shape.findKeyedObjects()
	}
	first := newProductTable("products", products)
	tables := []*table{first.table}
	tableFor := func(name string) *productTable {
		if o.Format == CSV {
			first.startGroup()
			return first
		}
		next := newProductTable(name, products)
		next.addNameColumn()
		tables = append(tables, next.table)
		return next
	}
	if o.Format == CSV {
		first.addNameColumn()
		first.sectionName = first.addOwn("part", identifying)
	}

	listsInCore := first.addCore(l[catalog.Core], o)
	for part := catalog.Core + 1; part < catalog.NumParts; part++ {
		path := ""
		if o.Format == CSV {
			path = part.String()
		}
		tableFor(part.String()).addPart(l[part], part, path)
	}
	for _, list := range listsInCore {
		name := cmp.Or(list.path, catalog.Core.String())
		tableFor(name).addListInCore(l[catalog.Core], list, name)
	}
	return tables
}

// productTable is a table whose rows each belong to a product.
type productTable struct {
	*table
	sections                 []section
	account, productID       *column
	productName, sectionName *column // either may be nil
}

func newProductTable(name string, products *spool[Product]) *productTable {
	t := &productTable{table: &table{name: name}}
	t.account = t.addOwn("account", identifying)
	t.productID = t.addOwn("product_id", identifying)
	t.rows = func(emit emitRow) error {
		buffer := make(row, 0, len(t.columns))
		return products.each(func(product Product) error { return t.productRows(product, buffer, emit) })
	}
	return t
}

func (t *productTable) addNameColumn() { t.productName = t.addOwn("product_name", identifying) }

// productRows emits the rows of one product. It builds them in the memory of identity.
func (t *productTable) productRows(product Product, identity row, emit emitRow) error {
	for _, section := range t.sections {
		node, err := product.parse(section.part)
		if err != nil {
			return err
		}
		identity = append(identity[:0], t.account.text(product.Account), t.productID.text(product.ProductID))
		if t.productName != nil {
			identity = append(identity, t.productName.text(product.Name))
		}
		if t.sectionName != nil {
			identity = append(identity, t.sectionName.text(section.name))
		}
		if err := section.rows(product, node, identity, emit); err != nil {
			return err
		}
	}
	return nil
}

func (t *productTable) columnMaker(part catalog.Part) columnMaker {
	maker := columnMaker{table: t.table, part: part.String()}
	if part == catalog.Prices {
		maker.prices = &priceEvidence{}
	}
	return maker
}

// addCore adds the product's own row, and returns the lists in core that do not fit in it.
func (t *productTable) addCore(core *shape, o Options) []listPlace {
	lists := t.columnMaker(catalog.Core).addFields(core, "", "(value)")
	if name, ok := core.fields["name"]; ok {
		name.value.place = beforeFields
	}
	versionAt := t.addOwn(timeHeader("version_at", o.Zone), afterFields)
	deletedAt := t.add(&column{name: timeHeader("deleted_at", o.Zone), place: afterFields})
	t.sections = append(t.sections, section{"product", catalog.Core, func(product Product, node tree.Node, cells row, emit emitRow) error {
		cells = append(cells, versionAt.time(product.VersionAt))
		if !product.DeletedAt.IsZero() {
			cells = append(cells, deletedAt.time(product.DeletedAt))
		}
		if !isEmpty(node) {
			cells, _ = core.split(node, cells, nil)
		}
		return emit(cells)
	}})
	return lists
}

// addPart adds the rows of one of the product's lists. The names of its columns begin with path.
func (t *productTable) addPart(s *shape, part catalog.Part, path string) {
	t.columnMaker(part).addEntry(s, path)
	t.sections = append(t.sections, section{part.String(), part, func(_ Product, node tree.Node, identity row, emit emitRow) error {
		if isEmpty(node) {
			return nil
		}
		return s.rows(node, identity, emit)
	}})
}

// addListInCore adds the rows of a list of objects, or a keyed object, that lies inside core.
func (t *productTable) addListInCore(core *shape, place listPlace, name string) {
	t.columnMaker(catalog.Core).addList(place)
	t.sections = append(t.sections, section{name, catalog.Core, func(_ Product, node tree.Node, identity row, emit emitRow) error {
		_, lists := core.split(node, nil, nil)
		for _, list := range lists {
			if list.shape == place.shape {
				return list.rows(identity, emit)
			}
		}
		return nil
	}})
}
