package ingress

import (
	"container/list"
	"net"
	"sync"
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
