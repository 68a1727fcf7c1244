package receive

import (
	"bytes"
	"context"
	"fmt"
	"net"

	lru "github.com/hashicorp/golang-lru/v2"
)

// listener limits the connections that have not yet carried a verified request.
// At the limit it closes the oldest of them, so that someone who holds
// connections open cannot keep new ones out.
type listener struct {
	net.Listener
	max        int
	unverified *lru.Cache[*conn, struct{}]
	onRefusal  OnRefusal
}

// Accept must be called from one goroutine only, as net/http does.
func (l *listener) Accept() (net.Conn, error) {
	accepted, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	if l.unverified.Len() == l.max {
		if oldest, _, ok := l.unverified.RemoveOldest(); ok {
			_ = oldest.Close()
			l.onRefusal(Refuse(Overloaded, "closed the oldest of over %d connections that have sent no signed request", l.max),
				"from", oldest.RemoteAddr().String())
		}
	}
	c := &conn{Conn: accepted, listener: l}
	l.unverified.Add(c, struct{}{})
	return c, nil
}

// conn adds the checks for which net/http has no setting.
type conn struct {
	net.Conn
	listener *listener

	// Only the first request's headers are counted. The handler must close the
	// connection after a request that it has not verified.
	headerLines int
	lineHasText bool
	headersDone bool
}

type connKey struct{}

func withConn(ctx context.Context, c net.Conn) context.Context {
	return context.WithValue(ctx, connKey{}, c)
}

// MarkVerified records that a request's signature is good, so that its
// connection no longer counts towards Limits.UnverifiedConns.
func MarkVerified(ctx context.Context) {
	if c, ok := ctx.Value(connKey{}).(*conn); ok {
		c.listener.unverified.Remove(c)
	}
}

func (c *conn) Close() error {
	c.listener.unverified.Remove(c)
	return c.Conn.Close()
}

var errTooManyHeaders = fmt.Errorf("the headers are over the limit of %d KiB or %d lines", MaxHeaderBytes>>10, MaxHeaderLines)

// Read limits the number of header lines. net/http limits only their bytes.
func (c *conn) Read(p []byte) (int, error) {
	if c.headerLines > MaxHeaderLines {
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
			if c.headerLines++; c.headerLines > MaxHeaderLines {
				return 0, errTooManyHeaders
			}
		}
	}
	return n, err
}

// CloseWrite is what net/http calls so that a sender that is still sending can read its answer.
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
	status := unwantedStatus(p)
	if status == nil {
		return c.Conn.Write(p)
	}
	refused := Refuse(Malformed, "not an HTTP/1 request that can be read: %s", status)
	if bytes.HasPrefix(status, []byte("431")) || c.headerLines > MaxHeaderLines {
		refused = Refuse(TooLarge, "%v", errTooManyHeaders)
	}
	c.listener.onRefusal(refused, "from", c.RemoteAddr().String())
	_, err := fmt.Fprintf(c.Conn, "HTTP/1.1 503 Service Unavailable\r\nContent-Type: text/plain; charset=utf-8\r\n"+
		"Content-Length: %d\r\nConnection: close\r\n\r\n%s\n", len(refused.Cause)+1, refused.Cause)
	return len(p), err
}

// unwantedStatus returns the status code and text if p begins an answer other
// than 200, 503 or 100 Continue. Otherwise it returns nil.
func unwantedStatus(p []byte) []byte {
	line, _, _ := bytes.Cut(p, []byte("\r\n"))
	version, status, _ := bytes.Cut(line, []byte(" "))
	code, _, _ := bytes.Cut(status, []byte(" "))
	if !bytes.HasPrefix(version, []byte("HTTP/1.")) || string(code) == "200" || string(code) == "503" || string(code) == "100" {
		return nil
	}
	return status
}
