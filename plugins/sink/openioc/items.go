package openioc

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/assay-cti/assay/models/iace"
	"github.com/assay-cti/assay/models/known"
	"github.com/assay-cti/assay/sdk"
)

// The conditions. Version 1.0 has only the first two.
const (
	is         = "is"
	contains   = "contains"
	startsWith = "starts-with"
	endsWith   = "ends-with"
)

// match is a condition on the value of a term.
type match struct{ condition, value string }

// add writes a finding under its own term and under the usual one, since a file that came by mail is on the disk too.
func (r *report) add(group *indicator, finding sdk.Finding) {
	usual, matches := iace.UsualTerm(finding.Type, finding.Value), matchesOf(finding, r.isOld)
	if usual == "" || len(matches) == 0 {
		if iace.IsCandidate(finding.Type) {
			r.omitted[finding.Type]++
		}
		if iace.IsCandidate(finding.Type) || finding.Term == "" {
			return
		}
		matches = []match{{is, finding.Value}} // a vendor's own type
	}
	for _, term := range slices.Compact([]string{finding.Term, usual}) {
		for _, m := range matches {
			if term == "" {
				break
			}
			made := r.newItem(group.ID, term, m)
			if r.written[made.ID] {
				continue // two spellings of one value
			}
			r.written[made.ID] = true
			if r.isOld {
				made.Comment = strings.TrimLeft(finding.Role+": "+finding.Reason, ": ")
			}
			r.annotate(made.ID, "comment", finding.Reason)
			r.annotate(made.ID, "role", finding.Role)
			r.annotate(made.ID, "confidence", fmt.Sprint(finding.Confidence))
			if finding.Type == sdk.TypeMutex {
				// Files and keys have handles too.
				kind := r.newItem(made.ID, "ProcessItem/HandleList/Handle/Type", match{is, "Mutant"})
				group.Groups = append(group.Groups, indicator{ID: r.idOf(made.ID), Operator: "AND", Items: []item{made, kind}})
			} else {
				group.Items = append(group.Items, made)
			}
		}
	}
}

func (r *report) newItem(groupID, term string, m match) item {
	made := item{ID: r.idOf(groupID, term, m.condition, m.value), Condition: m.condition, Content: content{contentType(term), m.value}}
	made.Context.Document, _, _ = strings.Cut(term, "/")
	made.Context.Search, made.Context.Type = term, "mir"
	if !r.isOld {
		made.PreserveCase, made.Negate = "false", "false"
	} else if m.condition != is {
		made.Condition = contains
	}
	return made
}

// contentType is the term's display type in Mandiant's list.
func contentType(term string) string {
	switch last := term[strings.LastIndexByte(term, '/')+1:]; last {
	case "Md5sum", "Sha1sum", "Sha256sum":
		return strings.ToLower(strings.TrimSuffix(last, "sum"))
	case "remoteIP", "ReceivedFromIP", "IPv4Address", "IPv6Address":
		return "IP"
	}
	return "string"
}

// matchesOf says a value as a host records it, which is often not as a report writes it.
func matchesOf(finding sdk.Finding, isOld bool) []match {
	value := finding.Value
	switch finding.Type {
	case sdk.TypeCIDR:
		return rangeMatches(value, isOld)
	case sdk.TypeURL:
		scheme, rest, found := strings.Cut(value, "://")
		if !found || strings.Contains(scheme, "/") {
			return []match{{endsWith, "://" + value}}
		} else if !strings.ContainsAny(strings.TrimSuffix(rest, "/"), "/?") {
			return []match{{startsWith, strings.TrimSuffix(value, "/") + "/"}}
		} else if strings.HasSuffix(value, "=") { // the report left the parameter's value out
			return []match{{startsWith, value}}
		}
	case sdk.TypeFileName:
		if hasPlaceholder(value) {
			return nil
		}
	case sdk.TypeEmail:
		return []match{{contains, value}} // the header holds a name too
	case sdk.TypeMAC:
		value = strings.ReplaceAll(value, ":", "-")
	case sdk.TypeMutex:
		if hasPlaceholder(value) {
			return nil
		}
		// The kernel puts its own folder in place of the namespace.
		return []match{{endsWith, strings.TrimLeft(strings.TrimPrefix(strings.TrimPrefix(value, `Global\`), `Local\`), `\`)}}
	case sdk.TypeRegistryKey:
		// A user's hive is recorded under HKEY_USERS, and a 32-bit program's keys under Wow6432Node.
		_, key, _ := strings.Cut(value, `\`)
		if m, usable := literalPart(`\` + key); usable {
			return []match{{contains, m.value}}
		}
		return nil
	case sdk.TypeFilePath:
		if _, pipe, isPipe := strings.Cut(value, `\pipe\`); isPipe {
			return []match{{endsWith, `\` + pipe}}
		} else if m, usable := literalPart(value); usable {
			return []match{m}
		}
		return nil
	}
	return []match{{is, value}}
}

// folders has the end of the folder that a variable stands for.
var folders = map[string]string{
	"%appdata%": `\AppData\Roaming`, "%localappdata%": `\AppData\Local`, "%temp%": `\Temp`, "%tmp%": `\Temp`, "%public%": `\Users\Public`,
	"%programdata%": `\ProgramData`, "%allusersprofile%": `\ProgramData`, "%windir%": `\Windows`, "%systemroot%": `\Windows`,
}

// literalPart matches a path by what follows its root variable or user name. With a placeholder anywhere
// else there is no safe match: what is left of the path is often on every machine.
func literalPart(path string) (_ match, usable bool) {
	if strings.Contains(strings.TrimLeft(path, `\`), `\\`) { // it was quoted from code or JSON
		path = strings.ReplaceAll(path, `\\`, `\`)
	}
	m, offset, previous := match{is, path}, 0, ""
	if strings.HasPrefix(path, `\`) && !strings.HasPrefix(path, `\\`) {
		m.condition = endsWith
	}
	for segment := range strings.SplitSeq(strings.ToLower(strings.ReplaceAll(path, "/", `\`)), `\`) {
		isRoot := offset == 0 && (known.IsPlaceholder(segment) || segment == "~" || strings.HasPrefix(segment, "$"))
		isUser := (previous == "users" || previous == "home") && (hasPlaceholder(segment) || strings.HasPrefix(segment, "user") || segment == "victim")
		offset, previous = offset+strings.IndexAny(path[offset:]+"/", `\/`)+1, segment
		if rest := path[offset-1:]; (isRoot || isUser) && strings.Trim(rest, `\/`) != "" {
			m = match{endsWith, folders[segment] + rest}
		} else if isRoot || hasPlaceholder(segment) {
			return m, false
		}
	}
	if strings.HasSuffix(path, `\`) || strings.HasSuffix(path, "/") {
		m.condition = contains // whatever is in the folder
	}
	return m, true
}

// hasPlaceholder takes braces as literal only around a GUID.
func hasPlaceholder(text string) bool {
	_, inside, hasBrace := strings.Cut(text, "{")
	inside, _, _ = strings.Cut(inside, "}")
	return strings.ContainsAny(text, "%<>[]*") || hasBrace && uuid.Validate(inside) != nil
}

// rangeMatches spells an IPv4 network out, as addresses or as their first parts. Version 1.0 cannot anchor a first part.
func rangeMatches(value string, isOld bool) (matches []match) {
	network, err := netip.ParsePrefix(value)
	if err != nil || !network.Addr().Is4() || network.Bits() < 8 || isOld && network.Bits() < 24 {
		return nil
	}
	parts := (network.Bits() + 7) / 8
	if isOld {
		parts = 4
	}
	octets := network.Masked().Addr().As4()
	for range 1 << (8*parts - network.Bits()) {
		address := strings.SplitAfter(netip.AddrFrom4(octets).String(), ".")
		matches = append(matches, match{[]string{startsWith, is}[parts/4], strings.Join(address[:parts], "")})
		octets[parts-1]++
	}
	return matches
}
