package ingress

import (
	"bytes"
	"container/list"
	"context"
	"fmt"
	"net"
	"sync/atomic"
)

// conn is a connection to the public port, with the guards that net/http has no setting for.
type conn struct {
	net.Conn
	listener *listener
	place    *list.Element
	unlisted atomic.Bool

	// The first request's headers. A stranger gets no second request.
	headerLines int
	lineHasText bool
	headersDone bool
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

var errTooManyHeaders = fmt.Errorf("the headers are over the limit of %d KiB or %d lines", maxHeaderBytes>>10, maxHeaderLines)

// Read bounds the number of headers, where net/http bounds only their bytes.
func (c *conn) Read(p []byte) (int, error) {
	if c.headerLines > maxHeaderLines {
		return 0, errTooManyHeaders
	}
	n, err := c.Conn.Read(p)
	for i := 0; i < n && !c.headersDone; i++ {
		switch {
		case p[i] != '\n':
			c.lineHasText = c.lineHasText || p[i] != '\r'
		case !c.lineHasText:
			c.headersDone = true
		default:
			c.lineHasText = false
			if c.headerLines++; c.headerLines > maxHeaderLines {
				return 0, errTooManyHeaders
			}
		}
	}
	return n, err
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
	if bytes.HasPrefix(status, []byte("431")) || c.headerLines > maxHeaderLines {
		refused = refuse(tooLarge, "%v", errTooManyHeaders)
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
