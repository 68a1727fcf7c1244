// Package ports finds and checks TCP ports for servers that take a port's
// number and cannot be handed a listener.
package ports

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"strconv"
	"sync"
	"syscall"
)

// Free picks from below the range that Linux and macOS give to outgoing
// connections, so a port stays free while its server restarts.
const firstPort, portCount = 20000, 12000

// reserved holds Free's UDP sockets, or the garbage collector would close them.
var reserved sync.Map

// Loopback returns the address of a port on 127.0.0.1.
func Loopback(port int) string { return net.JoinHostPort("127.0.0.1", strconv.Itoa(port)) }

// Free returns a free port. It holds the UDP port of that number until the
// process ends, so that no other caller, in any process, gets the same one.
func Free() (int, error) {
	var err error
	for range 200 {
		port := firstPort + rand.IntN(portCount)
		var udp net.PacketConn
		if udp, err = net.ListenPacket("udp", Loopback(port)); err != nil {
			continue
		}
		if err = check(Loopback(port)); err == nil {
			reserved.Store(port, udp)
			return port, nil
		}
		_ = udp.Close()
	}
	return 0, fmt.Errorf("find a free port: %w", err)
}

// CheckOrPick returns port if a server could listen on it at host. For port 0 it
// picks a free one. setting is the flag or variable that its errors name.
func CheckOrPick(host string, port int, setting string) (int, error) {
	if port == 0 {
		return Free()
	}
	err := check(net.JoinHostPort(host, strconv.Itoa(port)))
	if errors.Is(err, syscall.EADDRINUSE) {
		return 0, fmt.Errorf("port %d is taken: stop the program that uses it, or choose another with %s", port, setting)
	} else if err != nil {
		return 0, fmt.Errorf("%s: %w", setting, err)
	}
	return port, nil
}

func check(address string) error {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return err
	}
	return listener.Close()
}
