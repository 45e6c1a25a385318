package scan

import (
	"strings"

	"github.com/assay-cti/assay/sdk"
)

const maxMailboxLength = 64

// email reads an address whose mailbox starts with the name in start:end.
func (s *scanner) email(start, end int) bool {
	at := end
	for oneOf(s.at(at), "+%") && at-start < maxMailboxLength {
		at++
		for s.is(at, alphanumeric) || oneOf(s.at(at), ".-_") {
			if at++; at-start > maxMailboxLength {
				return false
			}
		}
	}
	if s.at(at) != '@' || at-start > maxMailboxLength || s.text[at-1] == '.' {
		return false
	}
	nameEnd := s.nameEnd(at + 1)
	host, hostEnd := s.host(at+1, at+1+len(strings.TrimRight(s.text[at+1:nameEnd], ".-_")))
	if host == "" {
		return false
	}
	if s.text[start] == '_' && s.at(hostEnd) == '_' {
		start = at - len(strings.TrimLeft(s.text[start:at], "_"))
	}
	if start == at {
		return false
	}
	if s.at(start-1) == '\'' && s.is(start-2, letter) && s.at(hostEnd) != '\'' { // o'brien
		for start--; at-start < maxMailboxLength && (s.is(start-1, alphanumeric) || oneOf(s.at(start-1), "._-") && s.is(start-2, alphanumeric)); {
			start--
		}
	}
	address := s.match(sdk.TypeEmail, strings.ToLower(s.text[start:at])+"@"+host, start, hostEnd)
	s.foundWithHost(address, sdk.Link{Type: sdk.TypeDomain, Value: host}, at+1, hostEnd)
	s.namesFrom, s.addressesFrom = nameEnd, nameEnd
	return true
}
