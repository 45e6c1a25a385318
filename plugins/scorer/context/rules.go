package context

import (
	"slices"
	"strings"

	"github.com/assay-cti/assay/sdk"
)

// Confidences are fixed for each strength of rule. They rank candidates, and are not calibrated.
const (
	ruledOut  = 0.01
	unlikely  = 0.2
	doubtful  = 0.4
	plausible = 0.6
	likely    = 0.8
	certain   = 0.95
)

type ruling struct {
	verdict    sdk.Verdict
	confidence float64
	reason     string
}

func accept(confidence float64, reason string) ruling {
	return ruling{sdk.Accepted, confidence, reason}
}

func reject(confidence float64, reason string) ruling {
	return ruling{sdk.Rejected, confidence, reason}
}

const (
	listedReason = "the report lists it among its indicators"
	ocrReason    = "only OCR read it, and one misread character would make it another indicator"
)

// rule leaves types that it does not know unjudged.
func (c candidate) rule() ruling {
	switch c.Type {
	case sdk.TypeCVE, sdk.TypeCWE, sdk.TypeAttackID:
		return accept(certain, "the text states this id")
	case sdk.TypeIPv4, sdk.TypeIPv6, sdk.TypeCIDR, sdk.TypeDomain, sdk.TypeURL, sdk.TypeEmail:
		return c.ruleNetwork()
	case sdk.TypeMD5, sdk.TypeSHA1, sdk.TypeSHA256, sdk.TypeSHA512:
		if isTrivialHash(c.Value) {
			return reject(ruledOut, "it is the hash of an empty or blank file")
		}
		if c.isOnlyInPageAddress() {
			return reject(unlikely, "it is only a part of a URL")
		}
		return c.acceptAs(likely, "a hash in a threat report, and on no list of benign files")
	case sdk.TypeSSDeep, sdk.TypeTLSH, sdk.TypeJA3, sdk.TypeJA4, sdk.TypeMutex:
		return c.acceptAs(likely, "the report names it, and it is on no list of benign values")
	case sdk.TypeBTC, sdk.TypeETH, sdk.TypeXMR:
		return c.acceptAs(likely, "a well-formed wallet address in a threat report")
	case sdk.TypeFileName, sdk.TypeFilePath, sdk.TypeRegistryKey, sdk.TypeUserAgent:
		return c.ruleArtifact()
	case sdk.TypeASN, sdk.TypeMAC:
		if c.places&inIndicatorList != 0 {
			return accept(plausible, listedReason)
		}
		return reject(unlikely, "it is only mentioned, and would match much that is harmless")
	}
	return ruling{}
}

// acceptAs accepts for this reason, unless the report gives a stronger one.
func (c candidate) acceptAs(confidence float64, reason string) ruling {
	switch {
	case c.defanged:
		return accept(certain, "the author defanged it")
	case c.places&inIndicatorList != 0:
		return accept(max(confidence, 0.9), listedReason)
	}
	return accept(confidence, reason)
}

func (c candidate) ruleNetwork() ruling {
	if c.host == "" {
		return reject(unlikely, "its host is not a name on the internet")
	}
	if reason := reserved(c.host); reason != "" {
		return reject(ruledOut, reason)
	}
	isAddress := isRange(c.host)
	if !isAddress {
		if known := c.ruleKnownHost(); known.verdict != sdk.Unjudged {
			return known
		}
	}
	switch {
	case c.defanged:
	case c.places == inLink && c.isDeceptiveLink():
		return accept(likely, "a link leads here while its text shows another site")
	case c.places == inEnvelope:
		return reject(doubtful, "it is only in the message's header, and may be the reporter's")
	case c.places&^inEnvelope == inLink:
		return reject(unlikely, "it is only the target of a live link")
	case c.places&^inLink == inReferences && !isAddress:
		return reject(unlikely, "it stands only among the references")
	case c.report.defangs && !isAddress && (c.places&inIndicatorList == 0 || c.Type == sdk.TypeURL && strings.HasPrefix(c.Value, "https://")):
		return reject(unlikely, "the author defangs hostile hosts and left this one live")
	case isAddress:
		return c.acceptAs(likely, "a public address in a threat report, and on no list of benign ones")
	}
	return c.acceptAs(plausible, "it is neither reserved, well known nor the publisher's")
}

// ruleKnownHost rejects what is on the publisher's or a well-known site, unless others can put content there.
func (c candidate) ruleKnownHost() ruling {
	site, class := knownSite(c.host)
	ownSite := c.report.publisher != "" && registeredDomain(c.host) == c.report.publisher
	flagged := c.defanged || c.places&inIndicatorList != 0 && !c.report.defangs
	switch {
	case ownSite && (class != classPlatform || !c.defanged):
		return reject(ruledOut, "it is on the publisher's own domain")
	case class == "":
	case c.Type == sdk.TypeEmail && class != classSecurity:
		// Anyone can have a mailbox at a well-known provider.
	case c.Type == sdk.TypeURL && hasPath(c.Value) && flagged && class != classSecurity && class != classService && (c.defanged || class == classPlatform):
		return accept(likely, "the report flags this URL, though its host is well known")
	case class == classPopular && c.defanged && c.host != site && c.host != "www."+site:
		// A site that is merely popular may hand out subdomains.
	default:
		return reject(ruledOut, site+" is "+classDescriptions[class])
	}
	return ruling{}
}

// isOnlyInPageAddress tells an id in a URL from a hash in the link to a sandbox's report on the file.
func (c candidate) isOnlyInPageAddress() bool {
	const reach = 200
	return len(c.Evidence) > 0 && !slices.ContainsFunc(c.Evidence, func(evidence sdk.Evidence) bool {
		before := c.report.Text[max(0, evidence.Start-reach):evidence.Start]
		_, address, inURL := strings.Cut(before[strings.LastIndexAny(before, " \t\n|,\"")+1:], "//")
		return !inURL || slices.ContainsFunc([]string{"/file", "sample", "analys", "hash", "search", "report"}, func(word string) bool {
			return strings.Contains(address, word)
		})
	})
}

func hasPath(url string) bool {
	if _, rest, found := strings.Cut(url, "://"); found {
		url = rest
	}
	return strings.ContainsAny(strings.TrimRight(url, "/"), "/?")
}

func (c candidate) isDeceptiveLink() bool {
	return slices.ContainsFunc(c.Evidence, func(evidence sdk.Evidence) bool {
		block := c.report.Blocks[c.report.BlockAt(evidence.Start)]
		_, shown, isURL := strings.Cut(strings.ToLower(block.Label), "://")
		shown, _, _ = strings.Cut(shown, "/")
		_, class := knownSite(shown)
		return isURL && class != "" && registeredDomain(shown) != registeredDomain(c.host)
	})
}

var plantingWords = []string{"drop", "creat", "writ", "save", "download", "name", "called", "copies", "copied", "attach", "payload", "malicious", "install", "contain", "extract", "load"}

func (c candidate) ruleArtifact() ruling {
	switch {
	case isStock(c.Type, c.Value):
		return reject(ruledOut, "it is part of an ordinary system")
	case c.besideHash && !c.defanged && c.Type != sdk.TypeRegistryKey:
		return accept(likely, "it stands beside a file's hash")
	case c.Type != sdk.TypeFileName || c.defanged || c.places&inIndicatorList != 0:
		return c.acceptAs(plausible, "the report names it, and it is no part of an ordinary system")
	}
	for _, lead := range c.wordsBefore() {
		if slices.ContainsFunc(plantingWords, func(word string) bool { return strings.Contains(lead, word) }) {
			return accept(plausible, "the text says that it is dropped, loaded or so named")
		}
	}
	return reject(unlikely, "it is only mentioned in passing")
}
