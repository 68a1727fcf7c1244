package jq_test

import (
	"context"
	"strings"
	"testing"

	"github.com/itchyny/gojq"
	"github.com/stretchr/testify/require"

	"joorsync/internal/destination/jq"
)

func run(t *testing.T, source, input string) (string, error) {
	program, err := jq.Compile(source, nil)
	require.NoError(t, err)
	value, err := jq.Decode([]byte(input))
	require.NoError(t, err)
	outputs, err := program.Run(t.Context(), value, len(input))
	return string(jq.Encode(outputs)), err
}

func TestNumbersKeepTheirDigits(t *testing.T) {
	t.Parallel()
	for _, number := range []string{"60.00", "1e2", "123456789012345678901234567890", "-0.10"} {
		got, err := run(t, `.n, (.n | tostring, tojson, tonumber, @text), "\(.n)", ([.n] | join(","), sort, min), (walk(.) | .n)`, `{"n":`+number+`}`)
		require.NoError(t, err)
		require.Equal(t, strings.ReplaceAll(`[N,"N","N",N,"N","N","N",[N],N,N]`, "N", number), got)
	}
	got, err := run(t, `. + 1`, "60.00")
	require.NoError(t, err)
	require.Equal(t, "[61]", got, "arithmetic makes a new number")
}

func TestTheGuardsChangeNoResult(t *testing.T) {
	t.Parallel()
	const input = `{"a":[3,1,2],"s":"x,y","n":2,"o":{"k":{"x":1}},"l":[{"k":"b"},{"k":"a"}]}`
	for _, source := range []string{
		`(1,2) + (10,20), (1,2) * (10,20), (1,2) < (2,1)`, `.s * .n, .n * .s, .o * {k: {y: 2}}, .s / ",", .n / 4`,
		`.a[] += (1,2)`, `.n *= (3,4) | .n`, `.z += 1`, `.a |= map(. * 2)`, `.a[1:] = [7] | .a - [3]`, `.z //= 5`,
		`del(.a[] | select(. > 1)), [paths], path(.l[] | select(.k == "a").k)`, `(.l[] | select(.k + "!" == "a!") | .k) = 1`,
		`def first_of(f): f[0]; first_of(.a) = 9`, `def f($x): $x + 1; def g: f(1) * 2; g`, `def tojson: 7; def join(s): 8; tojson, join(1)`,
		`@base64 "\(.s) and \(.n)", "\("a\(.n)")", "\("lit")", @json, (.a | @csv), @uri "\("a b")"`, `{"k\(.n)": 1, (.s): 2} | .["k\(1 + 1)"], ."k\(2)"`,
		`.s | split(",")[1], gsub("(?<c>[xy])"; .c + .c), ascii_upcase[0:1], explode[]`, `.l | sort_by(.k)[0].k, group_by(.k), min_by(.k)`,
		`.a | join("-", "+"), add, -add, add(.[] * 2), flatten`, `try error({a: 1}) catch .a, (.s | fromjson?), [.[] | tostring?]`,
		`reduce .a[] as $x (0; . + $x), [foreach .a[] as $x (1; . * $x)], [limit(3; repeat(1))]`, `[recurse(.[]?; . != 1)], (.n | until(. > 9; . * 2), while(. < 9; . * 2)), ((recurse(.o?; . != null) | .z) = 1)`,
		`label $out | .a[] | ., break $out`,
		`. as {a: [$x], $s} | $x + 1, $s`, `[], [1, 2], [[.n]], [def f: 1; f + f], (def f: 2; f * f)`, `.n # a comment at the end`,
	} {
		query, err := gojq.Parse(source)
		require.NoError(t, err)
		value, _ := jq.Decode([]byte(input))
		var want []any
		for results := query.Run(value); ; {
			output, more := results.Next()
			if !more {
				break
			}
			want = append(want, output)
		}
		got, err := run(t, source, input)
		require.NoError(t, err, source)
		require.Equal(t, string(jq.Encode(want)), got, source)
	}
}

func TestARunawayProgramFails(t *testing.T) {
	t.Parallel()
	const time, memory, output, depth = "takes too long", "too much memory", "output is too large", "levels deep"
	const shared, deep = `reduce range(60) as $i (0; [., .])`, `reduce range(1e5) as $i (0; [.])`
	for source, want := range map[string]string{
		`last(range(1e12))`:                            time,
		`try last(range(1e12)) catch 1`:                time,
		`until(false; .)`:                              memory,
		`last(recurse(.a))`:                            memory,
		`[range(1e9)]`:                                 memory,
		`last(recurse(., .))`:                          memory,
		`null | .[4e8] += 1`:                           memory,
		`[recurse(.a)]`:                                memory,
		`try [range(1e9)] catch 1`:                     memory,
		`def f: f + f; f`:                              memory,
		`"x" * 1e9`:                                    memory,
		`{a: "x"} | .a *= 1e9`:                         memory,
		`reduce range(99) as $i ("x"; . + .)`:          memory,
		`reduce range(99) as $i ([1]; . += .)`:         memory,
		`reduce range(99) as $i ("x"; "\(.)\(.)")`:     memory,
		`reduce range(99) as $i ("x"; [., .] | add)`:   memory,
		`reduce range(99) as $i ("x"; tojson)`:         memory,
		`reduce range(99) as $i (3; . * .)`:            memory,
		`[range(1e5)] | join("x" * 1e6)`:               memory,
		`"x" * 1e5 | . as $s | gsub("x"; $s)`:          memory,
		`null | .[4e8] = 1`:                            memory,
		`null | setpath([4e8]; 1)`:                     memory,
		shared + ` | tojson`:                           memory,
		shared + ` | . == .`:                           memory,
		shared:                                         output,
		`range(1e9)`:                                   output,
		`"x" * 2e7`:                                    output,
		deep:                                           depth,
		deep + ` | tostring`:                           depth,
		`null | setpath([range(1e6) | "a"]; 1) | true`: depth,
	} {
		t.Run(source, func(t *testing.T) {
			_, err := run(t, source, `{}`)
			require.ErrorContains(t, err, want)
		})
	}
}

func TestTheLimitsGrowWithTheInput(t *testing.T) {
	t.Parallel()
	const entry = `{"color":"Camel","currency":"EUR","wholesale_value":60.00,"note":"a note that makes the entry about 120 bytes long"}`
	const entries = 30 << 20 / len(entry)
	input := "[" + strings.Repeat(entry+",", entries) + "{}]"
	got, err := run(t, `map(. + {line: "\(.color) \(.wholesale_value)"})`, input)
	require.NoError(t, err)
	require.Equal(t, entries, strings.Count(got, `"line":"Camel 60.00"`))
}

func TestARunEndsWithItsContext(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	stop := func(input any) (any, error) {
		defer cancel()
		return input, ctx.Err()
	}
	program, err := jq.Compile(`stop | last(range(1e12))`, jq.Functions{"stop": stop})
	require.NoError(t, err)
	_, err = program.Run(ctx, nil, 0)
	require.ErrorIs(t, err, context.Canceled)
}

func TestAPanicIsAnError(t *testing.T) {
	t.Parallel()
	program, err := jq.Compile(`broken`, jq.Functions{"broken": func(any) (any, error) { panic("a bug") }})
	require.NoError(t, err)
	_, err = program.Run(t.Context(), nil, 0)
	require.EqualError(t, err, "jq broke down: a bug")
}

func TestAProgramSeesOnlyItsInput(t *testing.T) {
	t.Parallel()
	for _, source := range []string{`env`, `$ENV.HOME`, `{$ENV}`, `input`, `[inputs]`, `now`, `0 | localtime`, `halt`, `halt_error(1)`,
		`input_filename`, `$__budget`, `{$__budget}`, `import "a" as a; 1`, `include "a"; 1`, `"a" | modulemeta`} {
		_, err := jq.Compile(source, nil)
		require.Error(t, err, source)
	}
	got, err := run(t, `def now: 1; debug | debug("x") | stderr | .now + .env + now`, `{"now":10,"env":100}`)
	require.NoError(t, err)
	require.Equal(t, "[111]", got)
}
