package context

import (
	_ "embed"
	"net/netip"
	"strings"
	"sync"

	"golang.org/x/net/publicsuffix"

	"github.com/assay-cti/assay/plugins/scorer/context/warninglist"
)

// hostsTable is written by ./derive.
//
//go:embed hosts.tsv
var hostsTable string

// The classes of known site.
const (
	classPopular  = "popular"
	classVendor   = "vendor"
	classSecurity = "security"
	classService  = "service"
	// classPlatform carries its users' content under its own name, and classShared under subdomains that they choose.
	classPlatform = "platform"
	classShared   = "shared"
)

var classDescriptions = map[string]string{
	classPopular:  "one of the most linked-to sites",
	classVendor:   "a software vendor's own site",
	classSecurity: "a security vendor's or researcher's site",
	classService:  "a public service for checking an address or a connection",
	classPlatform: "a public platform with many harmless users",
	classShared:   "a service shared by many harmless users",
}

var knownSites = sync.OnceValue(func() map[string]string {
	sites := make(map[string]string, strings.Count(hostsTable, "\n"))
	for line := range strings.Lines(hostsTable) {
		host, class, _ := strings.Cut(strings.TrimSpace(line), "\t")
		sites[host] = class
	}
	return sites
})

// knownSite returns the nearest known site at or above a host. A provider's customers are not known for being its customers.
func knownSite(host string) (site, class string) {
	host = strings.TrimPrefix(host, "www.")
	suffix, managed := publicsuffix.PublicSuffix(host)
	if host == suffix && strings.Contains(host, ".") && !managed {
		return host, classShared
	}
	for site, more := host, true; more && len(site) > len(suffix); _, site, more = strings.Cut(site, ".") {
		switch class := knownSites()[site]; {
		case class == classShared && site != host:
			return "", ""
		case class != "":
			return site, class
		}
	}
	return "", ""
}

var reservedRanges = sync.OnceValue(func() map[netip.Prefix]string {
	ranges := map[netip.Prefix]string{}
	for use, prefixes := range map[string]string{
		"reserved for private networks": "10.0.0.0/8 172.16.0.0/12 192.168.0.0/16 100.64.0.0/10 fc00::/7",
		"reserved for the local host":   "0.0.0.0/8 127.0.0.0/8 ::/127",
		"reserved for the local link":   "169.254.0.0/16 fe80::/10",
		"reserved for documentation":    "192.0.2.0/24 198.51.100.0/24 203.0.113.0/24 2001:db8::/32 3fff::/20",
		"reserved for special uses":     "192.0.0.0/24 192.88.99.0/24 198.18.0.0/15 240.0.0.0/4",
		"reserved for multicast":        "224.0.0.0/4 ff00::/8",
		"a public DNS resolver": `8.8.8.8/32 8.8.4.4/32 1.1.1.1/32 1.0.0.1/32 9.9.9.9/32 149.112.112.112/32 208.67.222.222/32 208.67.220.220/32
			4.2.2.0/29 114.114.114.114/32 223.5.5.5/32 77.88.8.8/32 2001:4860:4860::/48 2606:4700:4700::/48`,
	} {
		for prefix := range strings.FieldsSeq(prefixes) {
			ranges[netip.MustParsePrefix(prefix)] = use
		}
	}
	return ranges
})

// isRange tells addresses and networks from names, whose last label is never a number.
func isRange(host string) bool {
	last := host[strings.LastIndexAny(host, "./")+1:]
	return strings.Contains(host, ":") || strings.Trim(last, "0123456789") == ""
}

// reserved says why a host, address or network cannot be an attacker's, or returns "".
func reserved(host string) string {
	if isRange(host) {
		network, _ := warninglist.ParseRange(host)
		if network.Bits() < 8 {
			return "it covers much of the internet"
		}
		for prefix, use := range reservedRanges() {
			if prefix.Bits() <= network.Bits() && prefix.Contains(network.Addr()) {
				return strings.TrimSuffix(prefix.String(), "/32") + " is " + use
			}
		}
		return ""
	}
	for _, name := range []string{"example.com", "example.net", "example.org", "example", "test", "invalid", "localhost", "local", "internal", "lan", "corp", "arpa"} {
		if rest, under := strings.CutSuffix(host, name); under && (rest == "" || strings.HasSuffix(rest, ".")) {
			return "names under " + name + " are reserved for examples or local use"
		}
	}
	return ""
}
