package sheet

import (
	"slices"
	"strings"

	"joorsync/internal/catalog/tree"
)

// Inline writes a value for one cell, with less punctuation than JSON:
// `Women, Tops` or `name: Camel, skus: [{size: S}, {size: M}]`.
func Inline(node tree.Node) string {
	var text strings.Builder
	if len(node.Children) == 0 {
		writeInline(&text, node)
	} else {
		writeChildren(&text, node)
	}
	return text.String()
}

func writeInline(text *strings.Builder, node tree.Node) {
	switch node.Kind {
	case tree.List:
		text.WriteByte('[')
		writeChildren(text, node)
		text.WriteByte(']')
	case tree.Object:
		text.WriteByte('{')
		writeChildren(text, node)
		text.WriteByte('}')
	default:
		text.WriteString(quoteIfAny(node.Text, `,"[]{}`))
	}
}

func writeChildren(text *strings.Builder, node tree.Node) {
	children := node.Children
	if node.Kind == tree.Object {
		children = slices.SortedFunc(slices.Values(children), func(a, b tree.Node) int { return alphabetically(a.Key, b.Key) })
	}
	for i, child := range children {
		if i > 0 {
			text.WriteString(", ")
		}
		if node.Kind == tree.Object {
			text.WriteString(quoteIfAny(child.Key, `,"[]{}:`) + ": ")
		}
		writeInline(text, child)
	}
}

// quoteIfAny puts text in quotes if it is empty or has any of the characters. A quote inside is doubled.
func quoteIfAny(text, characters string) string {
	if text != "" && !strings.ContainsAny(text, characters) {
		return text
	}
	return `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
}
