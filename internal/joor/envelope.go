package joor

// UNVERIFIED, like assumed.go: what may stand beside the export's list.

import (
	"bytes"
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// envelope is what a reply holds beside its list, by dotted path. Any other
// list in it is kept as [].
type envelope map[string]jsontext.Value

// plainPath matches the paths that JOOR_FIELDS can name, and that are safe to print for a shell.
var plainPath = regexp.MustCompile(`^[\w@.:-]{0,100}$`)

// parseEnvelope returns the members of a whole reply.
func parseEnvelope(reply []byte) envelope {
	e := envelope{}
	e.add("", reply)
	return e
}

// add records a value, or each member of it if it is an object.
func (e envelope) add(path string, value jsontext.Value) {
	const maxMembers, maxDepth = 200, 4
	switch {
	case len(e) >= maxMembers || !plainPath.MatchString(path):
	case value.Kind() == '[':
		e[path] = jsontext.Value(`[]`)
	case value.Kind() != '{':
		e[path] = bytes.Clone(value)
	case strings.Count(path, ".") < maxDepth:
		for name, member := range members(value) {
			e.add(strings.TrimPrefix(path+"."+name, "."), member)
		}
	}
}

// paths lists the shallowest first.
func (e envelope) paths() []string {
	return slices.SortedFunc(maps.Keys(e), func(a, b string) int {
		return cmp.Or(strings.Count(a, ".")-strings.Count(b, "."), cmp.Compare(a, b))
	})
}

// usualNames are other APIs' spellings of some names in JOOR_FIELDS, in lower
// case and without punctuation. To overlook a promise of more rows would pass
// a partial export as whole, so these count at any depth until a name is set.
var usualNames = map[string][]string{
	"has_more": {"hasmore", "hasnext", "hasnextpage", "more"},
	"total":    {"total", "totalcount", "totalitems", "totalresults", "totalrecords", "totalelements"},
	"next":     {"next", "nexturl", "nextlink", "nextpage", "nextpageurl", "nexthref"},
	"cursor":   {"nextcursor", "next", "nexttoken", "nextpagetoken", "nextpage", "nextoffset", "endcursor", "cursor", "after"},
}

var withoutPunctuation = strings.NewReplacer("_", "", "-", "", ".", "")

// find returns the first value that stands under one of our names and is what we want.
func (e envelope) find(f Fields, name string, wanted func(string) bool) (path, value string) {
	candidates := []string{f[name], dataKey + "." + f[name]}
	if f[name] == assumed[name] {
		for _, path := range e.paths() {
			names := strings.Split(strings.ToLower(path), ".")
			last, lastTwo := names[len(names)-1], strings.Join(names[max(0, len(names)-2):], "")
			if slices.Contains(usualNames[name], withoutPunctuation.Replace(last)) ||
				slices.Contains(usualNames[name], withoutPunctuation.Replace(lastTwo)) {
				candidates = append(candidates, path)
			}
		}
	}
	for _, path := range candidates {
		if value := textOf(e[path]); value != "" && wanted(value) {
			return path, value
		}
	}
	return "", ""
}

func isFlag(value string) bool { return value == "true" || value == "false" }

func isCount(value string) bool {
	_, err := strconv.ParseUint(value, 10, 31)
	return err == nil
}

// isLink tells a URL from a cursor, which in base64 may start with a slash too.
func isLink(value string) bool {
	return strings.HasPrefix(value, "http://") || strings.HasPrefix(value, "https://") ||
		(strings.ContainsAny(value[:1], "/?") && strings.Contains(value, "?"))
}

func isCursor(value string) bool { return !isLink(value) && !isFlag(value) && value != "[]" }

func isAnything(string) bool { return true }

// pagingInfo is what a reply says of the rows after its own.
type pagingInfo struct {
	hasMore, isLast bool   // has_more
	link            string // to the next page
	cursor          string
	total           int    // 0 if it states none
	promise         string // where it says that there are more, if it does
}

func (e envelope) pagingInfo(f Fields) (info pagingInfo) {
	flagAt, flag := e.find(f, "has_more", isFlag)
	_, total := e.find(f, "total", isCount)
	info.total, _ = strconv.Atoi(total)
	info.hasMore, info.isLast = flag == "true", flag == "false"
	if info.isLast {
		return info
	}
	var linkAt, cursorAt string
	linkAt, info.link = e.find(f, "next", isLink)
	cursorAt, info.cursor = e.find(f, "cursor", isCursor)
	if path := cmp.Or(flagAt, linkAt, cursorAt); path != "" {
		info.promise = strconv.Quote(path)
	}
	return info
}
