package jq

import (
	"slices"
	"strings"

	"github.com/itchyny/gojq"
)

// gojq has no limit on memory, and cannot be stopped within a step. So a program is rewritten to
// tell its budget of what it builds: [f] becomes [f | _built], tojson becomes _copied | tojson,
// and so on. The guards pass their input on unchanged.

// prelude is put before every program. It wraps the functions whose arguments decide how much they
// build, and makes jq's debugging aids do nothing.
const prelude = `
def _built: _built($__budget);
def _called: _called($__budget);
def _copied: _copied($__budget);
def _walked: _walked($__budget);
def _times(a; b): b as $b | a as $a | [$a, $b] | _repeated($__budget) | $a * $b | _built;
def _assignable(p): (try path(p) catch empty | _padded($__budget) | empty), .;
def _plus_update(a; b): _assignable(a) | b as $b | a |= (. + $b | _built);
def _times_update(a; b): _assignable(a) | b as $b | a |= _times(.; $b);
def _builtin_sub(re; s; flags): sub(re; s; flags);
def gsub($re; s; $flags): _builtin_sub($re; s | _built; $flags + "g");
def gsub($re; s): gsub($re; s; "");
def _builtin_join(s): join(s);
def join($s): ([$s, length] | _repeated($__budget)) as $_ | _builtin_join($s);
def _builtin_setpath(p; v): setpath(p; v);
def setpath(p; v): v as $v | p as $p | ($p | _padded($__budget)) as $_ | _builtin_setpath($p; $v);
def debug: .;
def debug(f): .;
def stderr: .;
.`

// The functions that read the whole of their input in one step. The first kind also copy it.
var (
	copiers = strings.Fields("add ascii_downcase ascii_upcase error explode flatten format fromjson gsub implode join split sub tojson tostring")
	walkers = strings.Fields("bsearch contains group_by index indices inside max max_by min min_by rindex sort sort_by unique unique_by")
)

// recursive lists jq's own functions that call themselves for as long as their first argument says.
var recursive = strings.Fields("recurse repeat until while")

func guardOptions() []gojq.CompilerOption {
	guard := func(name string, check func(*budget, any)) gojq.CompilerOption {
		return gojq.WithFunction(name, 1, 1, func(input any, args []any) any {
			check(args[0].(*budget), input)
			return input
		})
	}
	return []gojq.CompilerOption{
		gojq.WithVariables([]string{"$__budget"}),
		guard("_built", (*budget).spendOnValue),
		guard("_called", func(b *budget, _ any) { b.spend(callBytes) }),
		guard("_copied", func(b *budget, input any) { b.spend(float64(b.measure(input, b.memory, 0))) }),
		guard("_walked", func(b *budget, input any) {
			if b.measure(input, b.memory, 0) > b.memory {
				b.fail(errMemory)
			}
		}),
		guard("_padded", func(b *budget, input any) { // a path to set: an index past its end pads a list with nulls
			path, _ := input.([]any)
			if len(path) > mostDepth {
				b.fail(errDepth)
			}
			for _, step := range path {
				if index, _ := Number(step); index*entryBytes > float64(b.memory) {
					b.fail(errMemory)
				}
			}
		}),
		guard("_repeated", func(b *budget, input any) { // a string and a count, in either order
			pair := input.([]any)
			for i := range pair {
				text, _ := pair[i].(string)
				count, _ := Number(pair[1-i])
				b.spend(float64(len(text)) * count)
			}
		}),
	}
}

// addGuards changes a program in place, and returns it with the prelude.
func addGuards(program *gojq.Query, functions Functions) *gojq.Query {
	walk(program, func(node any) {
		switch node := node.(type) {
		case *gojq.FuncDef:
			node.Body = pipe(call("_called"), node.Body)
		case *gojq.Array:
			if node.Query != nil {
				node.Query = pipe(node.Query, call("_built"))
			}
		case *gojq.String:
			for i, piece := range node.Queries {
				if piece.Term.Str == nil { // \(...)
					node.Queries[i] = group(pipe(piece, call("_copied")))
				}
			}
		case *gojq.Term:
			guardTerm(node, functions)
		case *gojq.Query:
			guardOperator(node)
		}
	})
	whole, _ := gojq.Parse(prelude)
	whole.Term = group(program).Term
	return whole
}

func guardTerm(term *gojq.Term, functions Functions) {
	var guard string
	switch f := term.Func; {
	case term.Type == gojq.TermTypeFormat:
		guard = "_copied"
	case f == nil:
		return
	case slices.Contains(recursive, f.Name) && len(f.Args) > 0:
		f.Args[0] = pipe(call("_called"), f.Args[0])
		return
	case slices.Contains(copiers, f.Name) || functions[f.Name] != nil:
		guard = "_copied"
	case slices.Contains(walkers, f.Name):
		guard = "_walked"
	default:
		return
	}
	bare := *term
	bare.SuffixList = nil
	*term = gojq.Term{Type: gojq.TermTypeQuery, Query: pipe(call(guard), &gojq.Query{Term: &bare}), SuffixList: term.SuffixList}
}

func guardOperator(q *gojq.Query) {
	var guarded *gojq.Query
	switch q.Op {
	case gojq.OpAssign, gojq.OpModify:
		guarded = group(pipe(call("_assignable", q.Left), &gojq.Query{Left: q.Left, Op: q.Op, Right: q.Right}))
	case gojq.OpAdd, gojq.OpDiv:
		guarded = group(pipe(&gojq.Query{Left: q.Left, Op: q.Op, Right: q.Right}, call("_built")))
	case gojq.OpMul:
		guarded = call("_times", q.Left, q.Right)
	case gojq.OpUpdateAdd:
		guarded = call("_plus_update", q.Left, q.Right)
	case gojq.OpUpdateMul:
		guarded = call("_times_update", q.Left, q.Right)
	case gojq.OpEq, gojq.OpNe, gojq.OpLt, gojq.OpLe, gojq.OpGt, gojq.OpGe:
		q.Right = pipe(q.Right, call("_walked")) // a comparison reads no more than either side
		return
	default:
		return
	}
	*q = gojq.Query{FuncDefs: q.FuncDefs, Term: guarded.Term}
}

func call(name string, args ...*gojq.Query) *gojq.Query {
	return &gojq.Query{Term: &gojq.Term{Type: gojq.TermTypeFunc, Func: &gojq.Func{Name: name, Args: args}}}
}

func pipe(left, right *gojq.Query) *gojq.Query {
	return &gojq.Query{Left: group(left), Op: gojq.OpPipe, Right: right}
}

func group(q *gojq.Query) *gojq.Query {
	return &gojq.Query{Term: &gojq.Term{Type: gojq.TermTypeQuery, Query: q}}
}
