package sdk

// The indicator types. A finding's type is an open string, so a plugin may add its own.
// docs/indicators.md gives the canonical form of each value.
const (
	TypeIPv4        = "ipv4"
	TypeIPv6        = "ipv6"
	TypeCIDR        = "cidr"
	TypeMAC         = "mac"
	TypeASN         = "asn"
	TypeDomain      = "domain"
	TypeEmail       = "email"
	TypeURL         = "url"
	TypeMD5         = "md5"
	TypeSHA1        = "sha1"
	TypeSHA256      = "sha256"
	TypeSHA512      = "sha512"
	TypeSSDeep      = "ssdeep"
	TypeTLSH        = "tlsh"
	TypeJA3         = "ja3"
	TypeJA4         = "ja4"
	TypeFileName    = "filename"
	TypeFilePath    = "filepath"
	TypeMutex       = "mutex"
	TypeUserAgent   = "user-agent"
	TypeRegistryKey = "registry-key"
	TypeFileOffset  = "file-offset"
	TypeBTC         = "btc"
	TypeETH         = "eth"
	TypeXMR         = "xmr"
	TypeCVE         = "cve"
	TypeCWE         = "cwe"
	TypeAttackID    = "attack-id"
)

// The types of finding that ATT&CK names. A technique's value is its id, and the others' is their usual name.
const (
	TypeTechnique = "technique"
	TypeGroup     = "group"
	TypeMalware   = "malware"
	TypeTool      = "tool"
	TypeCampaign  = "campaign"
)

// The relations between findings.
const (
	// RelationHost links a URL or an e-mail address to the finding for its host.
	RelationHost = "host"
	// RelationSameFile links a file's strongest hash to its other hashes and its names.
	RelationSameFile = "same-file"
	// RelationUses links a group, campaign or piece of software to the software or technique that the text says it uses.
	RelationUses = "uses"
	// RelationAttributedTo links a campaign to the group that the text holds responsible.
	RelationAttributedTo = "attributed-to"
)

// Verdict says whether a finding or score holds.
type Verdict uint8

// The verdicts. When steps disagree, the later one in this list wins.
const (
	Unjudged Verdict = iota
	Accepted
	Rejected
)

// Finding is one thing found in a document. The agent keeps one for each type and value.
type Finding struct {
	Type    string
	Value   string
	Verdict Verdict
	// Confidence, from 0 to 1, is how likely the finding is to be true.
	Confidence float64
	Role       string
	// Term is the OpenIOC term that says where to look for an indicator, such as Email/From.
	Term string
	// Reason explains the verdict to a person.
	Reason string
	// Step names the step that found it. The agent sets it.
	Step     string
	Evidence []Evidence
	// Attributes holds whatever else is known, as values that encoding/json can write.
	Attributes map[string]any
	Links      []Link
}

// Evidence is a place in the text. A step gives the span and Defanged; the agent fills in the rest.
type Evidence struct {
	Span
	// Defanged says that the author disarmed the value here, as in hxxp or [.].
	Defanged bool
	Quote    string
	Page     int
	OCR      bool
}

// Link ties a finding to another in the same document.
type Link struct {
	Relation string
	Type     string
	Value    string
}

// Score rates a document, or a subject in it such as a CVE id. The agent keeps one for each name and subject.
type Score struct {
	Name    string
	Subject string
	Value   float64
	// Unknown says that there was nothing to go on, which is not the same as a low value.
	Unknown    bool
	Verdict    Verdict
	Reasons    []Reason
	Attributes map[string]any
	// Step names the step that gave it. The agent sets it.
	Step string
}

// Reason is one thing that moved a score.
type Reason struct {
	Text     string
	Weight   float64
	URL      string
	Evidence []Evidence
}
