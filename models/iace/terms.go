package iace

import (
	_ "embed"
	"slices"
	"strings"
	"sync"

	"github.com/assay-cti/assay/models/internal/corpus"
	"github.com/assay-cti/assay/models/internal/hashing"
	"github.com/assay-cti/assay/models/syntax"
	"github.com/assay-cti/assay/sdk"
)

//go:embed terms.tsv
var termsTable string

// meaning is what a word tells. Most words have none.
type meaning struct {
	stem uint32
	// group is the hash of a context term's group.
	group uint32
	// opens is the kind of section that the word announces in a heading.
	opens   place
	negates bool
	// contests says that the word could show a candidate to be harmless.
	contests bool
	// calls is the clue that the word gives when it describes a candidate, or zero. A bridge can stand between the two.
	calls  clue
	bridge bool
	// states says that the word names a role, when it labels an item of a list.
	states bool
	role   role
	// glue can stand between the hashes and the name of one file.
	glue bool
}

// lexicon is a hash table by stem. Every word near a candidate is looked up, and Go's map took a tenth of the time.
type lexicon [2048]meaning

// of returns the stem's entry, or else the empty one where it would go.
func (l *lexicon) of(stem uint32) *meaning {
	for i := stem; ; i++ {
		if m := &l[i%uint32(len(l))]; m.stem == stem || m.stem == 0 {
			return m
		}
	}
}

var meanings = sync.OnceValue(func() *lexicon {
	all, contesting := new(lexicon), strings.Fields("victim own research author benign product example imitate breach")
	set := func(words string, change func(*meaning)) {
		for word := range strings.FieldsSeq(words) {
			m := all.of(syntax.StemOf(word))
			m.stem = syntax.StemOf(word)
			change(m)
		}
	}
	for _, row := range corpus.Table(termsTable) {
		set(row[1], func(m *meaning) {
			m.group, m.contests = hashing.Word(row[0]), slices.Contains(contesting, row[0])
		})
	}
	set("conclusion mitigations recommendations about contact disclaimer summary analysis introduction", func(m *meaning) { m.opens = inProse })
	set("c2 hashes sha256 md5 sha1 domains samples urls ips mutexes", func(m *meaning) { m.opens = inTypedList })
	set("indicators ioc iocs observables", func(m *meaning) { m.opens = inIndicatorList })
	set("references bibliography footnotes endnotes resources reading acknowledgements acknowledgments quellen referenzen referencias fuentes fontes bronnen", func(m *meaning) { m.opens = inReferences })
	set("legitimate benign clean genuine harmless official", func(m *meaning) { m.calls = clueCalledBenign })
	set("victim affected impacted recipient dear", func(m *meaning) { m.calls, m.contests = clueCalledVictims, true })
	set("our sandbox honeypot sinkhole", func(m *meaning) { m.calls = clueCalledResearchers })
	set("malicious attacker c2 c&c fake phishing rogue trojanized backdoored compromised hijacked abused", func(m *meaning) { m.calls = clueCalledHostile })
	set("has had named called signed binary executable file copy hash host address sha256 sha1 md5 at of with as", func(m *meaning) { m.bridge = true })
	for stated, words := range map[role]string{
		roleC2: "c2 c&c cnc", roleDownload: "download distribution delivery staging", rolePhishing: "phishing", roleExfiltration: "exfiltration exfil",
		roleSender: "sender", roleContact: "ransom", rolePayload: "payload", roleDroppedFile: "dropped", rolePersistence: "persistence",
		roleVictim: "victim recipient dear", roleResearcher: "sinkhole sandbox honeypot", roleLegitimate: "legitimate benign clean allow allowlist whitelist",
	} {
		set(words, func(m *meaning) { m.states, m.role = true, stated })
	}
	set("not no never neither nor without cannot none nothing", func(m *meaning) { m.negates = true })
	set(`md5 sha sha1 sha256 sha512 sha2 ssdeep tlsh hash hashes checksum digest sum value file filename name named path size bytes kb mb type
		with has having is was the its a an of whose`, func(m *meaning) { m.glue = true })
	return all
})

// The groups that the code treats apart.
var (
	groupAttach  = hashing.Word("attach")
	groupControl = hashing.Word("control")
	groupFetch   = hashing.Word("fetch")
	groupImitate = hashing.Word("imitate")
	groupLure    = hashing.Word("lure")
	groupName    = hashing.Word("name")
	groupResolve = hashing.Word("resolve")
)

// telling has the groups whose words make sense in a reason: for a candidate, and against it.
var telling = sync.OnceValue(func() (groups [2][]uint32) {
	for side, names := range [2]string{
		"control connect resolve fetch lure imitate steal send attach ransom plant run persist change hostile code probe",
		"victim own research author benign product cite example read imitate breach",
	} {
		for name := range strings.FieldsSeq(names) {
			groups[side] = append(groups[side], hashing.Word(name))
		}
	}
	return groups
})

// openIOCTerm says where a host would show the candidate, given its role and the context term nearest to it.
// It is "" for the types that OpenIOC has no term for.
func (c *candidate) openIOCTerm(role role) string {
	switch c.Type {
	case sdk.TypeIPv4, sdk.TypeIPv6:
		switch {
		case role == roleSender:
			return "Email/ReceivedFromIP"
		case c.nearestGroup == groupResolve && c.Type == sdk.TypeIPv4:
			return "DnsEntryItem/RecordData/IPv4Address"
		case c.nearestGroup == groupResolve:
			return "DnsEntryItem/RecordData/IPv6Address"
		}
	case sdk.TypeDomain:
		if role == roleSender {
			return "Email/ReceivedFromHost"
		}
	case sdk.TypeURL:
		if role == roleDownload {
			return "FileDownloadHistoryItem/SourceURL"
		}
	case sdk.TypeEmail:
		if role == roleContact || role == roleExfiltration || role == roleVictim {
			return "Email/To"
		}
	case sdk.TypeFileName:
		switch c.nearestGroup {
		case groupAttach:
			return "Email/Attachment/Name"
		case groupFetch:
			return "FileDownloadHistoryItem/FileName"
		}
	}
	return UsualTerm(c.Type, c.Value)
}

// UsualTerm is the OpenIOC term for a value when its context says no more, or "" if OpenIOC has none.
func UsualTerm(findingType, value string) string {
	switch findingType {
	case sdk.TypeIPv4, sdk.TypeIPv6, sdk.TypeCIDR:
		return "PortItem/remoteIP"
	case sdk.TypeDomain:
		return "DnsEntryItem/Host"
	case sdk.TypeURL:
		return "UrlHistoryItem/URL"
	case sdk.TypeEmail:
		return "Email/From"
	case sdk.TypeMD5:
		return "FileItem/Md5sum"
	case sdk.TypeSHA1:
		return "FileItem/Sha1sum"
	case sdk.TypeSHA256:
		return "FileItem/Sha256sum"
	case sdk.TypeFileName:
		return "FileItem/FileName"
	case sdk.TypeFilePath:
		if !strings.Contains(value, `\pipe\`) {
			return "FileItem/FullPath"
		}
		fallthrough
	case sdk.TypeMutex:
		return "ProcessItem/HandleList/Handle/Name"
	case sdk.TypeRegistryKey:
		return "RegistryItem/Path"
	case sdk.TypeUserAgent:
		return "Network/UserAgent"
	case sdk.TypeMAC:
		return "ArpEntryItem/PhysicalAddress"
	}
	return ""
}
