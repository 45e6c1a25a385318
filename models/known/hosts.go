// Package known holds facts about hosts, addresses and files that belong to no attacker.
package known

import (
	_ "embed"
	"net/netip"
	"strings"
	"sync"

	"golang.org/x/net/publicsuffix"
)

// hostsTable is written by ./derive.
//
//go:embed hosts.tsv
var hostsTable string

// Class is what kind of known site a host is on.
type Class string

// The classes of known site.
const (
	Popular Class = "popular"
	// Busy sites only draw much traffic, as some hostile ones do.
	Busy     Class = "busy"
	Vendor   Class = "vendor"
	Security Class = "security"
	Service  Class = "service"
	// Platform carries its users' content under its own name, and Shared under subdomains that they choose.
	Platform Class = "platform"
	Shared   Class = "shared"
	// Customer is a subdomain that a shared service handed out, or one of a busy site that looks so.
	Customer Class = "customer"
)

// Description completes "the site is".
func (c Class) Description() string {
	switch c {
	case Vendor:
		return "a software vendor's own site"
	case Security:
		return "a security vendor's or researcher's site"
	case Service:
		return "a public service for checking an address or a connection"
	case Platform:
		return "a public platform with many harmless users"
	case Shared:
		return "a service shared by many harmless users"
	}
	return "one of the most linked-to sites"
}

var knownSites = sync.OnceValue(func() map[string]Class {
	sites := make(map[string]Class, strings.Count(hostsTable, "\n"))
	for line := range strings.Lines(hostsTable) {
		host, class, _ := strings.Cut(strings.TrimSpace(line), "\t")
		sites[host] = Class(class)
	}
	return sites
})

// Site returns the nearest known site at or above a host, or "".
func Site(host string) (site string, class Class) {
	host = strings.TrimPrefix(host, "www.")
	suffix, managed := publicsuffix.PublicSuffix(host)
	isPrivate := !managed && strings.Contains(suffix, ".")
	if host == suffix && isPrivate {
		return host, Shared
	}
	for site, more := host, true; more && len(site) > len(suffix); _, site, more = strings.Cut(site, ".") {
		switch class := knownSites()[site]; {
		case site != host && (class == Shared || class == Busy && strings.ContainsAny(host[:len(host)-len(site)], "0123456789-")):
			return site, Customer
		case class != "":
			return site, class
		}
	}
	if isPrivate {
		return suffix, Customer
	}
	return "", ""
}

type reservedRange struct {
	netip.Prefix
	use string
}

var reservedRanges = sync.OnceValue(func() (ranges []reservedRange) {
	for use, prefixes := range map[string]string{
		"reserved for private networks": "10.0.0.0/8 172.16.0.0/12 192.168.0.0/16 100.64.0.0/10 fc00::/7",
		"reserved for the local host":   "0.0.0.0/8 127.0.0.0/8 ::/127",
		"reserved for the local link":   "169.254.0.0/16 fe80::/10",
		"reserved for documentation":    "192.0.2.0/24 198.51.100.0/24 203.0.113.0/24 2001:db8::/32 3fff::/20",
		"reserved for special uses":     "192.0.0.0/24 192.88.99.0/24 198.18.0.0/15 240.0.0.0/4",
		"reserved for multicast":        "224.0.0.0/4 ff00::/8",
		"Cloudflare's, and shared by many harmless sites": `104.16.0.0/13 104.24.0.0/14 172.64.0.0/13 162.158.0.0/15 188.114.96.0/20
			2606:4700:3000::/36`,
		"a public DNS resolver": `8.8.8.8/32 8.8.4.4/32 1.1.1.1/32 1.0.0.1/32 9.9.9.9/32 149.112.112.112/32 208.67.222.222/32 208.67.220.220/32
			4.2.2.0/29 114.114.114.114/32 223.5.5.5/32 77.88.8.8/32 2001:4860:4860::/48 2606:4700:4700::/48`,
	} {
		for prefix := range strings.FieldsSeq(prefixes) {
			ranges = append(ranges, reservedRange{netip.MustParsePrefix(prefix), use})
		}
	}
	return ranges
})

// IsRange tells addresses and networks from names, whose last label is never a number.
func IsRange(host string) bool {
	if host == "" || host[len(host)-1] > 'f' { // most names end here
		return host == ""
	}
	last := host[strings.LastIndexAny(host, "./")+1:]
	return strings.Contains(host, ":") || strings.Trim(last, "0123456789") == ""
}

// Reserved says why a host, address or network cannot be an attacker's, or returns "".
func Reserved(host string) string {
	if IsRange(host) {
		address, _ := netip.ParseAddr(host)
		network := netip.PrefixFrom(address, address.BitLen())
		if !address.IsValid() {
			network, _ = netip.ParsePrefix(host)
		}
		if network.Bits() < 8 {
			return "it covers much of the internet"
		}
		for _, prefix := range reservedRanges() {
			if prefix.Bits() <= network.Bits() && prefix.Contains(network.Addr()) {
				return strings.TrimSuffix(prefix.String(), "/32") + " is " + prefix.use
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
