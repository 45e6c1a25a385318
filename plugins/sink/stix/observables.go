package stix

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/goccy/go-json/jsontext"
	"github.com/goccy/go-json/v2"
	"github.com/google/uuid"
	"golang.org/x/net/idna"

	"github.com/assay-cti/assay/plugins/internal/files"
	"github.com/assay-cti/assay/plugins/internal/scan"
	"github.com/assay-cti/assay/sdk"
)

var observableNamespace = uuid.MustParse("00abedb4-aa42-466c-9c01-fed23315a9b7")

// observation is how STIX says one finding.
type observation struct {
	pattern     string
	openCTIType string
	// objects ends with the observable itself. It is empty for a value that STIX 2.1 has no valid object for.
	objects []*object
}

var hashNames = map[string]string{
	sdk.TypeMD5: "MD5", sdk.TypeSHA1: "SHA-1", sdk.TypeSHA256: "SHA-256", sdk.TypeSHA512: "SHA-512", sdk.TypeSSDeep: "SSDEEP", sdk.TypeTLSH: "TLSH",
}

func observe(finding sdk.Finding) (observation, bool) {
	value := finding.Value
	byValue := func(objectType, openCTIType string) (observation, bool) {
		return observation{pattern(objectType+":value", value), openCTIType, observables(&object{Type: objectType, Value: value})}, true
	}
	switch finding.Type {
	case sdk.TypeIPv4, sdk.TypeIPv6, sdk.TypeCIDR:
		objectType, openCTIType := "ipv4-addr", "IPv4-Addr"
		if strings.Contains(value, ":") {
			objectType, openCTIType = "ipv6-addr", "IPv6-Addr"
		}
		observed, _ := byValue(objectType, openCTIType)
		if finding.Type == sdk.TypeCIDR {
			observed.pattern = "[" + objectType + ":value ISSUBSET " + quoted(value) + "]"
		}
		return observed, true
	case sdk.TypeDomain:
		observed, _ := byValue("domain-name", "Domain-Name")
		if !isHostName(value) {
			observed.objects = nil
		}
		return observed, true
	case sdk.TypeEmail:
		return byValue("email-addr", "Email-Addr")
	case sdk.TypeMAC:
		return byValue("mac-addr", "Mac-Addr")
	case sdk.TypeURL:
		return observeURL(value), true
	case sdk.TypeASN:
		number, err := strconv.ParseUint(strings.TrimPrefix(value, "AS"), 10, 32)
		return observation{fmt.Sprintf("[autonomous-system:number = %d]", number), "Autonomous-System",
			observables(&object{Type: "autonomous-system", Number: number})}, err == nil
	case sdk.TypeFileName:
		return observation{pattern("file:name", value), "StixFile", observables(&object{Type: "file", Name: value})}, true
	case sdk.TypeFilePath:
		return observePath(value), true
	case sdk.TypeMutex:
		return observation{pattern("mutex:name", value), "Mutex", observables(&object{Type: "mutex", Name: value})}, true
	case sdk.TypeRegistryKey:
		return observeKey(value), true
	case sdk.TypeUserAgent:
		return observation{pattern("network-traffic:extensions.'http-request-ext'.request_header.'User-Agent'", value), "User-Agent", nil}, true
	case sdk.TypeJA3, sdk.TypeJA4:
		return observation{pattern("network-traffic:x_"+finding.Type, value), "Network-Traffic", nil}, true
	case sdk.TypeBTC, sdk.TypeETH, sdk.TypeXMR:
		return observation{pattern("cryptocurrency-wallet:value", value), "Cryptocurrency-Wallet", nil}, true
	}
	name, isHash := hashNames[finding.Type]
	if finding.Type == sdk.TypeTLSH {
		value = strings.TrimPrefix(value, "T1") // the schema predates the version prefix
	}
	property := name
	if strings.Contains(name, "-") {
		property = quoted(name)
	}
	return observation{pattern("file:hashes."+property, value), "StixFile", observables(&object{Type: "file", Hashes: map[string]string{name: value}})}, isHash
}

// fileObjects makes one object of all that the document says of a file. A path keeps its own, which has its folder.
func fileObjects(findings []sdk.Finding) map[[2]string][]*object {
	byFinding := map[[2]string][]*object{}
	for _, file := range files.Of(findings) {
		hashes := map[string]string{}
		for _, hash := range file.Hashes {
			observed, _ := observe(hash)
			maps.Copy(hashes, observed.objects[0].Hashes)
		}
		// The id takes one hash, which the specification chooses in this order.
		order := []string{"MD5", "SHA-1", "SHA-256", "SHA-512", "SSDEEP", "TLSH"}
		first := order[slices.IndexFunc(order, func(name string) bool { return hashes[name] != "" })]
		o := observables(&object{Type: "file", Name: file.Name, Hashes: map[string]string{first: hashes[first]}})[0]
		o.Hashes = hashes
		for _, finding := range slices.Concat(file.Hashes, file.Names) {
			if key := [2]string{finding.Type, finding.Value}; finding.Type != sdk.TypeFilePath {
				byFinding[key] = append(byFinding[key], o)
			}
		}
	}
	return byFinding
}

// isHostName reports whether the schema takes a name. DNS also allows those with an underscore, a doubled hyphen or an emoji.
func isHostName(name string) bool {
	letters, err := idna.Registration.ToUnicode(name)
	return err == nil && !strings.ContainsFunc(letters, func(r rune) bool { return r > unicode.MaxASCII && !unicode.IsLetter(r) })
}

// observeURL gives a URL without a scheme both of the web's, since a STIX URL must have one.
func observeURL(value string) observation {
	if scheme, _, found := strings.Cut(value, "://"); found && !strings.Contains(scheme, "/") {
		value = asURI(value)
		return observation{pattern("url:value", value), "Url", observables(&object{Type: "url", Value: value})}
	}
	plain, secure := asURI("http://"+value), asURI("https://"+value)
	return observation{"[url:value = " + quoted(plain) + " OR url:value = " + quoted(secure) + "]", "Url", observables(&object{Type: "url", Value: plain})}
}

func observePath(path string) observation {
	if strings.Contains(strings.TrimLeft(path, `\`), `\\`) { // it was quoted from code or JSON
		path = strings.ReplaceAll(path, `\\`, `\`)
	}
	cut := strings.LastIndexAny(path, `\/`)
	folder, name := path[:max(cut, 0)], path[cut+1:]
	if name == "" || folder == "" {
		folder = strings.TrimRight(path, `\/`)
		return observation{pattern("directory:path", folder), "Directory", observables(&object{Type: "directory", Path: folder})}
	}
	if strings.HasSuffix(folder, ":") {
		folder = path[:cut+1]
	}
	objects := observables(&object{Type: "directory", Path: folder})
	objects = append(objects, observables(&object{Type: "file", Name: name, ParentDirectory: objects[0].ID})...)
	asFile := "file:name = " + quoted(name) + " AND file:parent_directory_ref.path = " + quoted(folder)
	if scan.HasExtension(name) {
		return observation{"[" + asFile + "]", "StixFile", objects}
	}
	return observation{"[" + asFile + "] OR " + pattern("directory:path", path), "StixFile", objects}
}

func observeKey(key string) observation {
	observed := observation{pattern("windows-registry-key:key", key), "Windows-Registry-Key", nil}
	// The schema means to refuse an abbreviated hive, but refuses these letters anywhere in a key.
	for _, abbreviation := range []string{"HKCC", "HKCR", "HKCU", "HKU", "hklm", "hkcc", "hkcr", "hkcu", "hku"} {
		if strings.Contains(key, abbreviation) {
			return observed
		}
	}
	observed.objects = observables(&object{Type: "windows-registry-key", Key: key})
	return observed
}

// observables completes an object that so far holds only its type and the properties that make up its id.
func observables(o *object) []*object {
	properties := *o
	properties.Type = ""
	data, _ := json.Marshal(&properties, json.OmitZeroStructFields(true)) // its strings are valid UTF-8
	canonical := jsontext.Value(data)
	_ = canonical.Canonicalize()
	o.ID, o.SpecVersion, o.isShared = o.Type+"--"+uuid.NewSHA1(observableNamespace, canonical).String(), "2.1", true
	return []*object{o}
}

var patternEscapes = strings.NewReplacer(`\`, `\\`, `'`, `\'`)

func quoted(text string) string { return "'" + patternEscapes.Replace(text) + "'" }

func pattern(path, value string) string { return "[" + path + " = " + quoted(value) + "]" }

// asURI writes a URL as RFC 3986 wants it, and as a browser sends it: the host in punycode, and illegal characters escaped.
func asURI(address string) string {
	scheme, rest, _ := strings.Cut(address, "://")
	end := strings.IndexAny(rest+"/", "/?#")
	at := strings.LastIndexByte(rest[:end], '@') + 1
	host, port, hasPort := strings.Cut(rest[at:end], ":")
	if ascii, err := idna.Punycode.ToASCII(host); err == nil {
		host = ascii
	}
	if hasPort {
		host += ":" + port
	}
	user := ""
	if at > 0 {
		user = escape(rest[:at-1], ":") + "@"
	}
	path, fragment, hasFragment := strings.Cut(rest[end:], "#")
	if path = escape(path, ":@/?"); hasFragment {
		path += "#" + escape(fragment, ":@/?")
	}
	return scheme + "://" + user + host + path
}

func escape(text, alsoLegal string) string {
	const legal = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._~!$&'()*+,;="
	var escaped strings.Builder
	for i := range len(text) {
		if c := text[i]; strings.IndexByte(legal, c) >= 0 || strings.IndexByte(alsoLegal, c) >= 0 || startsEscape(text[i:]) {
			escaped.WriteByte(c)
		} else {
			fmt.Fprintf(&escaped, "%%%02X", c)
		}
	}
	return escaped.String()
}

func startsEscape(text string) bool {
	const digits = "0123456789abcdefABCDEF"
	return len(text) >= 3 && text[0] == '%' && strings.IndexByte(digits, text[1]) >= 0 && strings.IndexByte(digits, text[2]) >= 0
}
