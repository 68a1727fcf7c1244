package jq

import (
	"reflect"

	"github.com/itchyny/gojq"
)

// walk visits every node of a syntax tree, each after those inside it.
func walk(root *gojq.Query, visit func(node any)) {
	var descend func(reflect.Value)
	descend = func(v reflect.Value) {
		switch v.Kind() {
		case reflect.Pointer:
			if !v.IsNil() {
				descend(v.Elem())
				visit(v.Interface())
			}
		case reflect.Struct:
			for i := range v.NumField() {
				descend(v.Field(i))
			}
		case reflect.Slice:
			for i := range v.Len() {
				descend(v.Index(i))
			}
		}
	}
	descend(reflect.ValueOf(root))
}

// results returns the terms whose values an expression passes on as its outputs, as far as its syntax tells.
func results(q *gojq.Query) []*gojq.Term {
	switch {
	case q == nil:
		return nil
	case q.Op == gojq.OpPipe:
		return results(q.Right)
	case q.Op == gojq.OpComma || q.Op == gojq.OpAlt:
		return append(results(q.Left), results(q.Right)...)
	case q.Term == nil || len(q.Term.SuffixList) > 0:
		return nil
	case q.Term.Query != nil:
		return results(q.Term.Query)
	case q.Term.If != nil:
		terms := append(results(q.Term.If.Then), results(q.Term.If.Else)...)
		for _, branch := range q.Term.If.Elif {
			terms = append(terms, results(branch.Then)...)
		}
		return terms
	}
	return []*gojq.Term{q.Term}
}

// fieldsRead returns the names that an expression looks up in its own input, as far as its syntax tells.
func fieldsRead(q *gojq.Query) (names []string) {
	var inner []*gojq.Query // those that are given the same input
	switch {
	case q == nil:
	case q.Op == gojq.OpPipe && len(q.Patterns) == 0:
		inner = append(inner, q.Left)
	case q.Term == nil:
		inner = append(inner, q.Left, q.Right)
	case q.Term.Index != nil && q.Term.Index.Name != "":
		names = append(names, q.Term.Index.Name)
	case q.Term.Array != nil:
		inner = append(inner, q.Term.Array.Query)
	case q.Term.If != nil:
		inner = append(inner, q.Term.If.Cond, q.Term.If.Then, q.Term.If.Else)
	case q.Term.Func != nil:
		switch f := q.Term.Func; {
		case len(f.Args) == 2 && (f.Name == "any" || f.Name == "all"), len(f.Args) > 0 && (f.Name == "select" || f.Name == "IN"):
			inner = append(inner, f.Args[0])
		}
	default:
		inner = append(inner, q.Term.Query)
	}
	for _, q := range inner {
		names = append(names, fieldsRead(q)...)
	}
	return names
}

// isKey reports whether a field of an object is written with that name and a value.
func isKey(field *gojq.ObjectKeyVal, name string) bool {
	return field.Val != nil && (field.Key == name || field.KeyString != nil && field.KeyString.Str == name)
}

// buildsString reports whether an expression puts a string together, with \(...) or with +.
func buildsString(q *gojq.Query) bool {
	if q.Term != nil && q.Term.Query != nil && len(q.Term.SuffixList) == 0 {
		return buildsString(q.Term.Query)
	}
	if q.Op == gojq.OpAdd {
		isString := func(q *gojq.Query) bool { return q.Term != nil && q.Term.Str != nil || buildsString(q) }
		return isString(q.Left) || isString(q.Right)
	}
	for _, term := range results(q) {
		if term.Str != nil && term.Str.Queries != nil {
			return true
		}
	}
	return false
}
