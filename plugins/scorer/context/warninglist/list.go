package warninglist

import (
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"github.com/assay-cti/assay/plugins/internal/scan"
	"github.com/assay-cti/assay/sdk"
)

// List is a list that is ready for matching. Case never matters.
type List struct {
	// Name fits after "it is on".
	Name string
	// types limits the list to these types of finding, unless it is empty.
	types map[string]bool
	// values match whole; domains match a host and all below it.
	values, domains map[string]bool
	prefixes        map[netip.Prefix]bool
	prefixLengths   []int
	substrings      []string
	patterns        []*regexp.Regexp
}

func newList(name string) *List {
	return &List{Name: name, types: map[string]bool{}, values: map[string]bool{}, domains: map[string]bool{}, prefixes: map[netip.Prefix]bool{}}
}

// OfValues makes a list of values as a user writes them, defanged or not. A domain covers its subdomains.
func OfValues(name string, values []string) *List {
	list := newList(name)
	for _, value := range values {
		if value = strings.Trim(value, " \t\",;"); value == "" {
			continue
		}
		value = strings.TrimPrefix(strings.TrimPrefix(value, "*."), ".")
		list.values[strings.ToLower(value)] = true
		canonical := scan.Match{Value: value}
		scan.Scan(value, nil, func(match scan.Match) {
			if match.End-match.Start == len(value) {
				canonical = match
			}
		})
		if value = strings.ToLower(canonical.Value); !list.addAddress(value) {
			list.values[value], list.domains[value] = true, true
		}
	}
	return list
}

// attributeTypes maps MISP's attribute types to assay's, where the names differ.
var attributeTypes = map[string][]string{
	"ip": {sdk.TypeIPv4, sdk.TypeIPv6, sdk.TypeCIDR}, "ip-src": {sdk.TypeIPv4, sdk.TypeIPv6, sdk.TypeCIDR}, "ip-dst": {sdk.TypeIPv4, sdk.TypeIPv6, sdk.TypeCIDR},
	"hostname": {sdk.TypeDomain}, "uri": {sdk.TypeURL}, "email-src": {sdk.TypeEmail}, "email-dst": {sdk.TypeEmail}, "target-email": {sdk.TypeEmail},
	"regkey": {sdk.TypeRegistryKey}, "ja3-fingerprint-md5": {sdk.TypeJA3}, "mac-address": {sdk.TypeMAC}, "AS": {sdk.TypeASN},
}

func (f File) compile() (*List, error) {
	list := newList(fmt.Sprintf("the warning list %q", f.Name))
	for _, attribute := range f.Attributes {
		for part := range strings.SplitSeq(attribute, "|") {
			for _, findingType := range append([]string{part}, attributeTypes[part]...) {
				list.types[findingType] = true
			}
		}
	}
	for _, entry := range f.Entries {
		lower := strings.ToLower(strings.TrimSpace(entry))
		switch f.Type {
		case "cidr":
			list.addAddress(lower)
		case "hostname":
			list.domains[strings.Trim(lower, "./")] = true
		case "string", "":
			if domain, wildcard := strings.CutPrefix(lower, "."); wildcard {
				list.domains[domain] = true
			} else {
				list.values[lower] = true
			}
		case "substring":
			list.substrings = append(list.substrings, lower)
		case "regex":
			// MISP writes /pattern/flags.
			if end := strings.LastIndexByte(entry, '/'); strings.HasPrefix(entry, "/") && end > 0 {
				entry = entry[1:end]
			}
			pattern, err := regexp.Compile("(?i)" + entry)
			if err != nil {
				return nil, err
			}
			list.patterns = append(list.patterns, pattern)
		default:
			return nil, fmt.Errorf("the type %q is not one of cidr, hostname, string, substring and regex", f.Type)
		}
	}
	return list, nil
}

// ParseRange reads a network, or an address as a network of one.
func ParseRange(value string) (netip.Prefix, bool) {
	if address, err := netip.ParseAddr(value); err == nil {
		return netip.PrefixFrom(address, address.BitLen()), true
	}
	prefix, err := netip.ParsePrefix(value)
	return prefix.Masked(), err == nil
}

func (l *List) addAddress(value string) bool {
	prefix, isRange := ParseRange(value)
	if isRange {
		if l.prefixes[prefix] = true; !slices.Contains(l.prefixLengths, prefix.Bits()) {
			l.prefixLengths = append(l.prefixLengths, prefix.Bits())
		}
	}
	return isRange
}

// Has reports whether the list covers a finding. host is its host, or its value if it is one.
func (l *List) Has(finding sdk.Finding, host string) bool {
	if len(l.types) > 0 && !l.types[finding.Type] {
		return false
	}
	value := strings.ToLower(finding.Value)
	if l.values[value] || slices.ContainsFunc(l.substrings, func(part string) bool { return strings.Contains(value, part) }) ||
		slices.ContainsFunc(l.patterns, func(pattern *regexp.Regexp) bool { return pattern.MatchString(value) }) {
		return true
	}
	for domain, more := host, host != ""; more; _, domain, more = strings.Cut(domain, ".") {
		if l.domains[domain] {
			return true
		}
	}
	if len(l.prefixes) == 0 {
		return false
	}
	network, isRange := ParseRange(host)
	return isRange && slices.ContainsFunc(l.prefixLengths, func(bits int) bool {
		return bits <= network.Bits() && l.prefixes[netip.PrefixFrom(network.Addr(), bits).Masked()]
	})
}
