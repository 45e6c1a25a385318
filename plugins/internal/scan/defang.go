package scan

import (
	"strings"

	"github.com/assay-cti/assay/sdk"
)

// Defang disarms every host, address and URL in the text, so that no terminal or sheet makes it a link.
func Defang(text string) string {
	var safe strings.Builder
	copied := 0
	Scan(text, nil, func(match Match) {
		if match.Start < copied || match.Type != sdk.TypeDomain && match.Type != sdk.TypeIPv4 && match.Type != sdk.TypeCIDR {
			return
		}
		host := text[match.Start:match.End]
		if dot := strings.LastIndexByte(host, '.'); dot >= 0 && !strings.Contains(host, "[.]") {
			safe.WriteString(text[copied:match.Start+dot] + "[.]")
			copied = match.Start + dot + 1
		}
	})
	safe.WriteString(text[copied:])
	return schemes.Replace(safe.String())
}

// schemes maps the disarmed forms to themselves, so that the last pair does not catch them.
var schemes = strings.NewReplacer("http://", "hxxp://", "https://", "hxxps://", "ftp://", "fxp://", "hxxp://", "hxxp://", "hxxps://", "hxxps://", "fxp://", "fxp://", "[://]", "[://]", "://", "[://]")

// DefangValue disarms a finding's value. Its type settles what the text alone may not, such as that update.zip is a host.
func DefangValue(findingType, value string) string {
	safe := Defang(value)
	if dot := strings.LastIndexByte(safe, '.'); findingType == sdk.TypeDomain && dot >= 0 && !strings.Contains(safe, "[.]") {
		return safe[:dot] + "[.]" + safe[dot+1:]
	}
	return safe
}
