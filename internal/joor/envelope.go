package joor

// UNVERIFIED, like assumed.go: the members that may come with the export's list.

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

// envelope holds a reply's members other than its list of rows, by dotted path. Any other array is
// stored as [].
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

// paths returns all paths, the least nested first.
func (e envelope) paths() []string {
	return slices.SortedFunc(maps.Keys(e), func(a, b string) int {
		return cmp.Or(strings.Count(a, ".")-strings.Count(b, "."), cmp.Compare(a, b))
	})
}

// usualNames are other APIs' spellings of some names in JOOR_FIELDS, in lower case and without
// punctuation. They match at any depth, unless JOOR_FIELDS sets that name. If we missed a sign of
// more rows, we would take a partial export for a whole one.
var usualNames = map[string][]string{
	"has_more": {"hasmore", "hasnext", "hasnextpage", "more"},
	"total":    {"total", "totalcount", "totalitems", "totalresults", "totalrecords", "totalelements"},
	"next":     {"next", "nexturl", "nextlink", "nextpage", "nextpageurl", "nexthref"},
	"cursor":   {"nextcursor", "next", "nexttoken", "nextpagetoken", "nextpage", "nextoffset", "endcursor", "cursor", "after"},
}

var withoutPunctuation = strings.NewReplacer("_", "", "-", "", ".", "")

// find returns the first value for a JOOR_FIELDS name that wanted accepts, and its path.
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

// isLink tells a URL from a cursor. A leading slash is not enough, as base64 may have one.
func isLink(value string) bool {
	return strings.HasPrefix(value, "http://") || strings.HasPrefix(value, "https://") ||
		(strings.ContainsAny(value[:1], "/?") && strings.Contains(value, "?"))
}

func isCursor(value string) bool { return !isLink(value) && !isFlag(value) && value != "[]" }

func isAnything(string) bool { return true }

// pagingInfo is what a reply says about the pages after it.
type pagingInfo struct {
	hasMore, isLast bool   // has_more is true, or is false; neither if it is missing
	link            string // to the next page
	cursor          string
	total           int    // 0 if the reply gives no total
	promise         string // the member or header that promises more rows, if any, for messages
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
