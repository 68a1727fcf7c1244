package jq

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"time"
)

// The limits of one run. Most have a fixed share, and one for each byte of the input.
//
// Time is counted in jq's steps, so that a busy machine does not fail a sound program. The clock
// is only for a program whose single steps are slow.
const (
	baseSteps, stepsPerByte   = 60_000_000, 40
	baseTime, timePerByte     = 10 * time.Second, 2 * time.Microsecond
	baseMemory, memoryPerByte = 128 << 20, 32 // all that a run builds, even if it does not keep it
	baseOutput, outputPerByte = 16 << 20, 4
	mostDepth                 = 500
	mostNumberBits            = 1 << 16
)

// Roughly what Go needs for a value, in bytes.
const (
	valueBytes = 64
	entryBytes = 16 // of a list
	fieldBytes = 64 // of an object
	callBytes  = 256
)

var (
	errTime   = errors.New("it takes too long: look for a loop that does not end")
	errMemory = errors.New("it needs too much memory: look for a loop or a recursion that does not end")
	errOutput = errors.New("its output is too large")
	errDepth  = fmt.Errorf("it nests a value over %d levels deep", mostDepth)
)

// budget is what one run has left. It is also the run's context: gojq asks that for Done before
// every step, which lets us count the steps, and stop in a way that jq's try cannot catch.
type budget struct {
	context.Context
	steps, memory, output int
	deadline              time.Time
	err                   error
}

func newBudget(ctx context.Context, size int) *budget {
	return &budget{
		Context:  ctx,
		steps:    baseSteps + stepsPerByte*size,
		memory:   baseMemory + memoryPerByte*size,
		output:   baseOutput + outputPerByte*size,
		deadline: time.Now().Add(baseTime + timePerByte*time.Duration(size)),
		err:      ctx.Err(),
	}
}

var closed = func() chan struct{} {
	done := make(chan struct{})
	close(done)
	return done
}()

func (b *budget) Done() <-chan struct{} {
	const stepsBetweenLooks = 256
	if b.steps--; b.steps%stepsBetweenLooks == 0 {
		b.fail(b.Context.Err())
		if b.steps <= 0 || time.Until(b.deadline) < 0 {
			b.fail(errTime)
		}
	}
	if b.err != nil {
		return closed
	}
	return nil
}

func (b *budget) Err() error { return b.err }

func (b *budget) fail(err error) {
	if b.err == nil {
		b.err = err
	}
}

func (b *budget) spend(bytes float64) {
	if bytes > float64(b.memory) {
		b.fail(errMemory)
	} else if bytes > 0 {
		b.memory -= int(bytes)
	}
}

// spendOnValue pays for a value that was just built, without the values inside it.
func (b *budget) spendOnValue(value any) {
	bytes := valueBytes
	switch value := value.(type) {
	case string:
		bytes += len(value)
	case []any:
		bytes += entryBytes * len(value)
	case map[string]any:
		bytes += fieldBytes * len(value)
	case *big.Int:
		if value.BitLen() > mostNumberBits {
			b.fail(errMemory)
		}
	}
	b.spend(float64(bytes))
}

func (b *budget) spendOnOutput(value any) {
	if b.output -= valueBytes + b.measure(value, b.output, 0); b.output < 0 {
		b.fail(errOutput)
	}
}

// measure returns about the size of a value's JSON, and stops counting once that is over most.
// A small value can have a vast size, since a list can hold another one many times.
func (b *budget) measure(value any, most, depth int) int {
	if depth > mostDepth {
		b.fail(errDepth)
		return most + 1
	}
	size := 4
	switch value := value.(type) {
	case string:
		size += len(value)
	case json.Number:
		size += len(value)
	case []any:
		for _, entry := range value {
			if size += b.measure(entry, most-size, depth+1); size > most {
				break
			}
		}
	case map[string]any:
		for key, field := range value {
			if size += len(key) + b.measure(field, most-size, depth+1); size > most {
				break
			}
		}
	}
	return size
}
