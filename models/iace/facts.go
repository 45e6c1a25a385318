package iace

import (
	"slices"
	"strings"

	"github.com/assay-cti/assay/models/known"
	"github.com/assay-cti/assay/models/syntax"
	"github.com/assay-cti/assay/sdk"
)

// fact is a reason to reject that no context outweighs: acting on the value would do harm, or no good.
type fact struct {
	reason string
	role   role
}

// fact returns the zero value where the verdict is the model's to give.
func (r *report) fact(c *candidate) fact {
	switch c.Type {
	case sdk.TypeIPv4, sdk.TypeIPv6, sdk.TypeCIDR, sdk.TypeDomain, sdk.TypeURL, sdk.TypeEmail:
		return r.networkFact(c)
	case sdk.TypeMD5, sdk.TypeSHA1, sdk.TypeSHA256, sdk.TypeSHA512:
		if known.IsTrivialHash(c.Value) {
			return fact{"it is the hash of an empty or blank file", roleLegitimate}
		}
		if len(c.mentions) > 0 && !slices.ContainsFunc(c.mentions, func(m *mention) bool { return !r.isHashOfPart(m) }) {
			return fact{"it is a hash of a file's imports, header or certificate, and would match no file", roleNoise}
		}
		if r.isOnlyInPageAddress(c) {
			return fact{"it is only a part of a URL", roleNoise}
		}
	case sdk.TypeFileName, sdk.TypeFilePath, sdk.TypeRegistryKey, sdk.TypeUserAgent:
		if known.IsStock(c.Type, c.Value) {
			return fact{"it is part of an ordinary system", roleLegitimate}
		}
		if c.places == inLink && (c.bare || !c.defanged) {
			return fact{"it is only the target of a link or an image", roleReference}
		}
		if c.inFile && c.family == familyFileName && known.IsGenericName(c.Value) {
			return fact{"too many harmless files have this name, and its hash says which is meant", roleNoise}
		}
	case sdk.TypeASN, sdk.TypeMAC:
		if !c.isListed() {
			return fact{"it is only mentioned, and would match much that is harmless", roleReference}
		}
	}
	return fact{}
}

func (r *report) networkFact(c *candidate) fact {
	if c.host == "" {
		return fact{"its host is not a name on the internet", roleNoise}
	}
	if reason := known.Reserved(c.host); reason != "" && (c.family != familyURL || !strings.Contains(reason, "Cloudflare")) {
		if strings.Contains(reason, "documentation") || strings.Contains(reason, "examples") {
			return fact{reason, roleExample}
		}
		return fact{reason, roleLegitimate}
	}
	isOwn := r.publisher != "" && strings.HasSuffix(c.host, r.publisher) && registeredDomain(c.host) == r.publisher
	isSite := c.host == c.site || c.host == "www."+c.site
	isPage := c.family == familyURL && pathOf(c.Value) != ""
	switch {
	case isOwn && (c.class != known.Platform || !isPage):
		return fact{"it is on the publisher's own domain", roleReference}
	case c.family == familyURL && !isPage && (strings.HasPrefix(c.Value, "tcp://") || strings.HasPrefix(c.Value, "udp://")):
		return fact{"it names a socket, and its host has a verdict of its own", roleNoise}
	case c.family == familyEmail && !c.defanged && !c.isListed() && slices.Contains([]string{"press", "media", "privacy", "abuse"}, c.Value[:max(0, strings.IndexByte(c.Value, '@'))]):
		return fact{"it is the kind of mailbox that an organisation publishes", roleReference}
	case c.class == known.Security && (!isPage || !c.defanged):
		return fact{c.site + " is " + c.class.Description(), roleReference}
	case c.class == "" || c.class == known.Busy || c.class == known.Customer:
	case c.family == familyEmail, isPage && c.class != known.Service:
		// Anyone can have a mailbox or a page at a well-known provider.
	case c.class == known.Popular && !isSite && c.defanged:
		// A site that is merely popular may hand out subdomains.
	default:
		return fact{c.site + " is " + c.class.Description(), roleLegitimate}
	}
	if r.isFooter(c) {
		return fact{"it recurs through the text as a page's header or footer does", roleReference}
	}
	if c.places == inEnvelope {
		return fact{"it is only in the message's header, and may be the reporter's", roleSender}
	}
	return fact{}
}

// isFooter finds a site's name on a line that is repeated word for word, at a page's distance, from the start of a text on.
func (r *report) isFooter(c *candidate) bool {
	const repeats, shortestPage, reach = 4, 500, 12
	if c.defanged || len(c.mentions) < repeats || known.IsRange(c.host) || c.mentions[0].Start > len(r.Text)/3 || c.family == familyURL && pathOf(c.Value) != "" {
		return false
	}
	lead := func(m *mention) string { return r.Text[max(0, m.Start-reach):m.Start] }
	count, last := 1, c.mentions[1]
	for _, m := range c.mentions[2:] {
		if m.alone && m.Start-last.End > shortestPage && lead(m) == lead(last) && (strings.Contains(lead(m), " ") || strings.HasPrefix(c.host, "www.")) {
			count, last = count+1, m
		}
	}
	return count >= repeats-1 && strings.Contains(c.Value, "www.") || count >= repeats && !strings.HasSuffix(strings.TrimSpace(lead(last)), ":") && c.bare
}

// isHashOfPart finds the hashes that have a file hash's length, by their column or the label before them.
func (r *report) isHashOfPart(m *mention) bool {
	const reach = 24
	label := r.Blocks[m.block].Label
	if label == "" {
		label = r.Text[max(0, m.Start-reach):m.Start]
		label = label[strings.LastIndexAny(strings.TrimRight(label, " \n"), "\n,;")+1:]
	}
	for word := range syntax.Words(label) {
		if slices.ContainsFunc([]string{"imphash", "authentihash", "vhash", "richpe", "thumbprint"}, func(name string) bool {
			return len(name) == len(word) && strings.EqualFold(name, word)
		}) {
			return true
		}
	}
	return false
}

// isOnlyInPageAddress tells an id in a URL from a hash in the link to a sandbox's report on the file.
func (r *report) isOnlyInPageAddress(c *candidate) bool {
	const reach = 200
	return !c.bare && !slices.ContainsFunc(c.Evidence, func(evidence sdk.Evidence) bool {
		before := r.Text[max(0, evidence.Start-reach):evidence.Start]
		_, address, inURL := strings.Cut(before[strings.LastIndexAny(before, " \t\n|,\"")+1:], "//")
		return !inURL || slices.ContainsFunc([]string{"/file", "sample", "analys", "hash", "search", "report"}, func(word string) bool {
			return strings.Contains(address, word)
		})
	})
}

// pathOf returns what follows a URL's host, without slashes at its ends.
func pathOf(url string) string {
	if scheme, rest, found := strings.Cut(url, "://"); found && !strings.Contains(scheme, "/") {
		url = rest
	}
	if start := strings.IndexAny(url, "/?"); start >= 0 {
		return strings.Trim(url[start:], "/")
	}
	return ""
}

// isDeceptiveLink reports whether a link leads to the candidate while its text shows a well-known site.
func (r *report) isDeceptiveLink(c *candidate) bool {
	return c.places&inLink != 0 && slices.ContainsFunc(c.mentions, func(m *mention) bool {
		_, shown, isURL := strings.Cut(r.Blocks[m.block].Label, "://")
		if !isURL {
			return false
		}
		shown, _, _ = strings.Cut(strings.ToLower(shown), "/")
		_, class := known.Site(shown)
		return class != "" && class != known.Customer && c.site == "" && registeredDomain(shown) != registeredDomain(c.host)
	})
}
