package guards

import (
	"net/netip"
	"slices"
	"strings"

	"github.com/tabwarden/tabwarden/internal/origin"
)

// zone is where on the network something is, from the least guarded to the most.
type zone int

const (
	public zone = iota
	loopback
	private
	// forbidden is link-local, multicast and the clouds' metadata services.
	forbidden
)

var (
	metadataAddresses = []string{"100.100.100.200", "168.63.129.16", "192.0.0.192", "fd00:ec2::254", "fd20:ce::254"}
	metadataHosts     = []string{"metadata", "metadata.google.internal", "metadata.goog", "instance-data", "instance-data.ec2.internal"}
	intranetSuffixes  = []string{"local", "internal", "intranet", "lan", "corp", "home", "home.arpa", "localdomain"}

	carrierRange = netip.MustParsePrefix("100.64.0.0/10")
	thisNetwork  = netip.MustParsePrefix("0.0.0.0/8")
	siteLocal    = netip.MustParsePrefix("fec0::/10")
	nat64        = netip.MustParsePrefix("64:ff9b::/96")
)

func zoneOfAddress(address netip.Addr) zone {
	address = address.Unmap().WithZone("")
	if nat64.Contains(address) {
		address = netip.AddrFrom4([4]byte(address.AsSlice()[12:]))
	}
	switch {
	case !address.IsValid():
		return public
	case address.IsLoopback() || address.IsUnspecified():
		return loopback
	case !address.IsGlobalUnicast() || slices.Contains(metadataAddresses, address.String()):
		return forbidden
	case address.IsPrivate() || carrierRange.Contains(address) || thisNetwork.Contains(address) || siteLocal.Contains(address):
		return private
	}
	return public
}

func zoneOfName(site origin.Origin) zone {
	if address, isAddress := site.Address(); isAddress {
		return zoneOfAddress(address)
	}
	switch {
	case site.Under("localhost"):
		return loopback
	case slices.Contains(metadataHosts, site.Host):
		return forbidden
	case !strings.Contains(site.Host, ".") || slices.ContainsFunc(intranetSuffixes, site.Under):
		return private
	}
	return public
}
