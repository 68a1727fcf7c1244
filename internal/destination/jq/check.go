package jq

import (
	"regexp"
	"strings"

	"github.com/itchyny/gojq"
)

// Mistake is something wrong in a program's source.
type Mistake struct {
	Offset int // in bytes
	Text   string
}

func (m *Mistake) Error() string { return m.Text }

// barred says why a program may not use a function.
var barred = map[string]string{
	"now":           "a retry must send the same content, so use the change's .timestamp",
	"localtime":     "it depends on the machine, so use gmtime",
	"strflocaltime": "it depends on the machine, so use strftime",
	"env":           "a program cannot read the environment, so name a secret under auth",
	"$ENV":          "a program cannot read the environment, so name a secret under auth",
	"input":         "a program has only one input",
	"inputs":        "a program has only one input",
	"modulemeta":    "a program cannot read files",
	"halt":          "use empty to give no output",
	"halt_error":    "use error to fail",
	"$__budget":     "it is joorsync's own",
}

func (p *Program) checkBarred() error {
	if len(p.written.Imports) > 0 || p.written.Meta != nil {
		return &Mistake{Offset: p.find(`\b(import|include|module)\b`), Text: "a program cannot read files, so it has no modules"}
	}
	var called []string
	own := map[string]bool{}
	walk(p.written, func(node any) {
		switch node := node.(type) {
		case *gojq.Func:
			called = append(called, node.Name)
		case *gojq.ObjectKeyVal:
			if strings.HasPrefix(node.Key, "$") { // {$name}
				called = append(called, node.Key)
			}
		case *gojq.FuncDef:
			own[node.Name] = true
		}
	})
	for _, name := range called {
		if why := barred[name]; why != "" && !own[name] {
			return &Mistake{Offset: p.findName(name), Text: name + " is not available: " + why}
		}
	}
	return nil
}

// undefined matches the name in an error such as "function not defined: f/1", for which gojq gives no place.
var undefined = regexp.MustCompile(`not defined: ([$@]?[\w:]+)`)

func (p *Program) compileMistake(err error) *Mistake {
	mistake := &Mistake{Text: err.Error()}
	if match := undefined.FindStringSubmatch(mistake.Text); match != nil {
		mistake.Offset = p.findName(match[1])
	}
	return mistake
}

// Field is a name that a program looks up, and where it does.
type Field struct {
	Name   string
	Offset int
}

// FieldsRead lists fields that the program surely looks up in its input. It may miss some.
func (p *Program) FieldsRead() (fields []Field) {
	for _, name := range fieldsRead(p.written) {
		fields = append(fields, Field{name, p.find(`(?:^|[^\w\])])(\.` + name + `)\b`)})
	}
	return fields
}

// Constants lists the plain strings that the program writes as the value of a key, in any object.
func (p *Program) Constants(key string) (constants []string) {
	walk(p.written, func(node any) {
		if field, ok := node.(*gojq.ObjectKeyVal); ok && isKey(field, key) {
			for _, term := range results(field.Val) {
				if term.Str != nil && term.Str.Queries == nil {
					constants = append(constants, term.Str.Str)
				}
			}
		}
	})
	return constants
}

// BuildsString finds an output whose value for a key is surely a string that is put together. It may miss one.
func (p *Program) BuildsString(key string) (offset int, found bool) {
	for _, term := range results(p.written) {
		if term.Object == nil {
			continue
		}
		for _, field := range term.Object.KeyVals {
			if isKey(field, key) && buildsString(field.Val) {
				return max(p.find(`\b(`+key+`)"?\s*:`), p.find(`\b(`+key+`)"?\s*:[^,\[\n]*(?:\\\(|\+)`)), true
			}
		}
	}
	return 0, false
}

// findName returns where a function or a variable is first used.
func (p *Program) findName(name string) int {
	return p.find(`(?:^|[^\w.$"])(` + regexp.QuoteMeta(name) + `)(?:$|[^\w:"])`)
}

// find returns where a pattern's group first matches outside a comment, or 0. gojq's syntax tree has no places.
func (p *Program) find(pattern string) int {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatchIndex(p.source, -1) {
		before := p.source[:match[2]]
		line := before[strings.LastIndexByte(before, '\n')+1:]
		if code, _, hasMark := strings.Cut(line, "#"); !hasMark || strings.Count(code, `"`)%2 == 1 {
			return match[2]
		}
	}
	return 0
}
