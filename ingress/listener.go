package ingress

import (
	"bytes"
	"container/list"
	"context"
	"fmt"
	"net"
	"sync"
	"sync/atomic"
)

// listener bounds the connections of strangers: those that have not yet carried
// a signed request. Past the bound it closes the oldest, not the newest, so that
// holding connections open keeps nobody out.
type listener struct {
	net.Listener
	max      int
	refusals *refusals

	mu        sync.Mutex
	strangers list.List // of *conn, oldest first
}

func newListener(ln net.Listener, maxStrangers int, rs *refusals) *listener {
	return &listener{Listener: ln, max: maxStrangers, refusals: rs}
}

func (l *listener) Accept() (net.Conn, error) {
	accepted, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	c := &conn{Conn: accepted, listener: l}
	if oldest := l.admit(c); oldest != nil {
		_ = oldest.Close()
		l.refusals.record(refuse(overloaded, "closed the oldest of over %d connections that have sent no signed request", l.max),
			"from", oldest.RemoteAddr().String())
	}
	return c, nil
}

// admit returns the connection that must make room for c, if any.
func (l *listener) admit(c *conn) (oldest *conn) {
	l.mu.Lock()
	defer l.mu.Unlock()
	c.place = l.strangers.PushBack(c)
	if l.strangers.Len() > l.max {
		oldest, _ = l.strangers.Front().Value.(*conn)
	}
	return oldest
}

type conn struct {
	net.Conn
	listener *listener
	place    *list.Element
	unlisted atomic.Bool
}

type connKey struct{}

func withConn(ctx context.Context, c net.Conn) context.Context {
	return context.WithValue(ctx, connKey{}, c)
}

// trustConn records that a request's connection is no stranger's.
func trustConn(ctx context.Context) {
	if c, ok := ctx.Value(connKey{}).(*conn); ok {
		c.unlist()
	}
}

func (c *conn) unlist() {
	if c.unlisted.CompareAndSwap(false, true) {
		c.listener.mu.Lock()
		defer c.listener.mu.Unlock()
		c.listener.strangers.Remove(c.place)
	}
}

func (c *conn) Close() error {
	c.unlist()
	return c.Conn.Close()
}

// CloseWrite lets net/http get an answer to a sender that is still sending.
func (c *conn) CloseWrite() error {
	if tcp, ok := c.Conn.(*net.TCPConn); ok {
		return tcp.CloseWrite()
	}
	return nil
}

// Write turns the answers that net/http gives without asking a handler (400,
// 417, 431, 501, 505) into 503. It has no hook for them, but it writes each in
// one piece and then closes the connection.
func (c *conn) Write(p []byte) (int, error) {
	status := foreignStatus(p)
	if status == nil {
		return c.Conn.Write(p)
	}
	refused := refuse(malformed, "not an HTTP/1 request that can be read: %s", status)
	if bytes.HasPrefix(status, []byte("431")) {
		refused = refuse(tooLarge, "the headers are over the limit of %d KiB", maxHeaderBytes>>10)
	}
	c.listener.refusals.record(refused, "from", c.RemoteAddr().String())
	_, err := fmt.Fprintf(c.Conn, "HTTP/1.1 503 Service Unavailable\r\nContent-Type: text/plain; charset=utf-8\r\n"+
		"Content-Length: %d\r\nConnection: close\r\n\r\n%s\n", len(refused.cause)+1, refused.cause)
	return len(p), err
}

// foreignStatus returns the code and text of an answer other than 200, 503 and
// the interim 100 Continue, and nil for anything else.
func foreignStatus(p []byte) []byte {
	line, _, _ := bytes.Cut(p, []byte("\r\n"))
	version, status, _ := bytes.Cut(line, []byte(" "))
	code, _, _ := bytes.Cut(status, []byte(" "))
	if !bytes.HasPrefix(version, []byte("HTTP/1.")) || string(code) == "200" || string(code) == "503" || string(code) == "100" {
		return nil
	}
	return status
}
