package joorsim

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"time"
)

// Product is a product as webhooks and the export carry it. The outer keys are
// JOOR's; the shapes inside the lists are our assumption.
type Product struct {
	ID        string    `json:"id"`
	VersionAt time.Time `json:"version_at"`

	Name         string   `json:"name"`
	Identifier   string   `json:"product_identifier"`
	Description  string   `json:"description"`
	OrderMinimum int      `json:"order_minimum"`
	Categories   []string `json:"categories"`

	Images      []Image      `json:"images,omitzero"`
	Colors      []Color      `json:"colors,omitzero"`
	Prices      []Price      `json:"prices,omitzero"`
	Collections []Collection `json:"collections,omitzero"`
}

// Image is one photograph of a product.
type Image struct {
	URL      string `json:"url"`
	Position int    `json:"position"`
}

// Color is one colourway and its sizes.
type Color struct {
	Name string `json:"name"`
	Hex  string `json:"hex"`
	SKUs []SKU  `json:"skus"`
}

// SKU is one size of one colourway.
type SKU struct {
	Identifier string `json:"sku_identifier"`
	Size       string `json:"size"`
	Barcode    string `json:"barcode"`
}

// Price is what a colourway costs in one currency.
type Price struct {
	Color     string `json:"color"`
	Currency  string `json:"currency"`
	Wholesale string `json:"wholesale_value"`
	Retail    string `json:"retail_value"`
}

// Collection is a line sheet that lists the product.
type Collection struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}

var (
	lines   = []string{"Amélie", "Harbour", "Odessa", "Marlow", "Søren", "Juniper", "Como", "Kyoto", "Isla", "Atlas", "Noor", "Wren"}
	fabrics = []string{"Linen", "Merino", "Silk", "Poplin", "Cashmere", "Denim", "Twill", "Crêpe", "Corduroy", "Jersey"}
	fits    = []string{"Relaxed", "Tailored", "Cropped", "Oversized", "Slim", "Boxy"}
	origins = []string{"Portugal", "Italy", "Japan", "Peru", "Türkiye", "Scotland"}
	seasons = []string{"Spring/Summer", "Pre-Fall", "Autumn/Winter", "Resort"}
	edits   = []string{"Essentials", "Runway", "Best Sellers", "Carry-over"}

	letterSizes = []string{"XS", "S", "M", "L", "XL", "XXL"}
	dressSizes  = []string{"0", "2", "4", "6", "8", "10"}
	waistSizes  = []string{"24", "26", "28", "30", "32", "34"}

	garments = []struct {
		name, category string
		sizes          []string
		dollars        int
	}{
		{"Shirt", "Tops", letterSizes, 60}, {"Blouse", "Tops", letterSizes, 70},
		{"Cardigan", "Knitwear", letterSizes, 110}, {"Crewneck", "Knitwear", letterSizes, 95},
		{"Wrap Dress", "Dresses", dressSizes, 140}, {"Slip Dress", "Dresses", dressSizes, 120},
		{"Trouser", "Bottoms", waistSizes, 90}, {"Midi Skirt", "Bottoms", dressSizes, 80},
		{"Blazer", "Tailoring", dressSizes, 190}, {"Trench", "Outerwear", letterSizes, 260},
	}
	shades = []struct{ name, hex string }{
		{"Black", "#111111"}, {"Écru", "#F3EAD7"}, {"Navy", "#1B2A49"}, {"Olive", "#6B6B3A"},
		{"Camel", "#C19A6B"}, {"Bordeaux", "#5C1A2B"}, {"Sky", "#A7C7E7"}, {"Terracotta", "#C66B4E"},
		{"Charcoal", "#36454F"}, {"Blush", "#E8C4C4"}, {"Salt & Pepper", "#8A8A8A"},
	}
	currencies = []struct {
		code    string
		percent int // of the dollar price
	}{{"USD", 100}, {"EUR", 92}}
)

// The approximate size of the pieces of a product as JSON, in bytes.
const (
	baseBytes = 700
	skuBytes  = 131 // with its share of a colourway, its prices and its image
	sizeRun   = 6   // sizes in a full colourway
)

// render builds a product from its index and its state. It is a pure function, so a catalog need
// not store its products. Each revision of a section differs from the one before.
func (c *Catalog) render(index int, s state) Product {
	rng := rand.New(rand.NewPCG(c.seed, uint64(index)))
	garment, fabric := pick(rng, garments), pick(rng, fabrics)
	skus := sizeRun * (1 + rng.IntN(3))
	if c.size != nil {
		skus = max(1, (c.size(index)-baseBytes)/skuBytes)
	}
	style, salt := fmt.Sprintf("%s-%05d", strings.ToUpper(garment.name[:2]), index), rng.IntN(1000)

	core := salt + s.revision(Core)
	p := Product{
		ID: productID(index), VersionAt: time.UnixMicro(s.version).UTC(),
		Name:       fmt.Sprintf("%s %s %s %s", pick(rng, lines), cycle(fits, core), fabric, garment.name),
		Identifier: style,
		Description: fmt.Sprintf("%s fit in %s, %d g/m². Made in %s. Model is 5'10\" & wears the second size.",
			cycle(fits, core), strings.ToLower(fabric), 120+salt%200+s.revision(Core), pick(rng, origins)),
		OrderMinimum: 2 * (1 + core%4),
		Categories:   []string{"Women", garment.category},
		Images:       []Image{}, Colors: []Color{}, Prices: []Price{}, Collections: []Collection{},
	}
	for n := 0; n*sizeRun < skus; n++ {
		if !s.isCleared(Images) {
			url := fmt.Sprintf("https://images.example/%s/%d.jpg?v=%d", style, n+1, s.revision(Images))
			p.Images = append(p.Images, Image{URL: url, Position: n + 1})
		}
		if !s.isCleared(SKUs) {
			color := colorway(index, style, n, salt+s.revision(SKUs)/4, garment.sizes[:min(sizeRun, skus-n*sizeRun)])
			p.Colors = append(p.Colors, color)
			p.Prices = append(p.Prices, prices(color.Name, 100*(garment.dollars+salt%40)+250*s.revision(SKUs))...)
		}
	}
	if !s.isCleared(Collections) {
		p.Collections = collections(salt%len(seasons)+s.revision(Collections), salt)
	}
	return p
}

// colorway builds the nth colourway of a style. The shades start at firstShade.
func colorway(index int, style string, n, firstShade int, sizes []string) Color {
	shade := cycle(shades, firstShade+n)
	color := Color{Name: shade.name, Hex: shade.hex}
	if n >= len(shades) {
		color.Name += " " + strconv.Itoa(1+n/len(shades))
	}
	for i, size := range sizes {
		color.SKUs = append(color.SKUs, SKU{
			Identifier: style + "-" + strconv.Itoa(101+n) + "-" + size,
			Size:       size,
			Barcode:    strconv.Itoa(2_000_000_000_000 + index*100_000 + n*sizeRun + i),
		})
	}
	return color
}

func prices(color string, dollarCents int) []Price {
	money := func(cents int) string { return fmt.Sprintf("%d.%02d", cents/100, cents%100) }
	list := make([]Price, len(currencies))
	for i, currency := range currencies {
		cents := dollarCents * currency.percent / 100
		list[i] = Price{Color: color, Currency: currency.code, Wholesale: money(cents), Retail: money(cents * 12 / 5)}
	}
	return list
}

func collections(season, edit int) []Collection {
	return []Collection{
		{ID: strconv.Itoa(7000 + season), Name: fmt.Sprintf("%s %d", cycle(seasons, season), 2027+season/len(seasons))},
		{ID: strconv.Itoa(6000 + edit%len(edits)), Name: cycle(edits, edit)},
	}
}

func pick[T any](rng *rand.Rand, from []T) T { return from[rng.IntN(len(from))] }

func cycle[T any](from []T, n int) T { return from[n%len(from)] }
