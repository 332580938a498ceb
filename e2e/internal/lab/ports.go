package lab

import (
	"fmt"
	"math/rand/v2"
	"net"
	"net/netip"
)

const loopback = "127.0.0.1"

// FreeAddress returns a loopback address for a program of the test's to listen on.
func (l *Lab) FreeAddress() (string, error) {
	address, err := l.reserveAddress()
	return address.String(), err
}

// reserveAddress returns a loopback TCP address that stays free while its server restarts.
//
// The port lies below the range that kernels give to outgoing connections. Holding the UDP port of the same
// number tells every lab on this machine that it is taken.
func (l *Lab) reserveAddress() (netip.AddrPort, error) {
	const firstPort, ports, attempts = 20000, 10000, 100
	var err error
	for range attempts {
		address := netip.AddrPortFrom(netip.MustParseAddr(loopback), firstPort+rand.N[uint16](ports))
		if err = l.reserve(address.String()); err == nil {
			return address, nil
		}
	}
	return netip.AddrPort{}, fmt.Errorf("find a free port: %w", err)
}

func (l *Lab) reserve(address string) error {
	reservation, err := net.ListenPacket("udp", address)
	if err != nil {
		return err
	}
	l.holdUntilClose(reservation)
	probe, err := net.Listen("tcp", address)
	if err != nil {
		return err
	}
	return probe.Close()
}
