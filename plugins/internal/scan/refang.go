package scan

import (
	"cmp"
	"strings"
)

// disguised maps what authors put in brackets to what it stands for.
var disguised = map[string]string{
	".": ".", "dot": ".", "d0t": ".", "punto": ".", "@": "@", "at": "@",
	":": ":", "::": "::", "://": "://", ":/": ":/", "/": "/", "//": "//",
}

// symbolNames introduce a character that is being shown, as in "a dot (.) in the name".
var symbolNames = map[string]bool{"dot ": true, "dots ": true, "period ": true, "stop ": true, "sign ": true, "symbol ": true, "character ": true, "colon ": true, "slash ": true}

// typesetBracket undoes a [.] that is itself disguised: full width, as entities, or with invisible characters in it.
func typesetBracket(text string, i int) rewrite {
	var plain []byte
	end := i
	for steps := 0; end < len(text) && steps < 8 && len(plain) < len("[.]"); steps++ {
		change := rewrite{end: end + 1, with: text[end : end+1]}
		if text[end] == '&' || classes[text[end]]&nonASCII != 0 {
			if change = plainForm(text, end); change.end == 0 {
				return rewrite{}
			}
		}
		plain, end = append(plain, change.with...), change.end
	}
	if len(plain) == len("[.]") && oneOf(plain[0], "[({") && oneOf(plain[1], ".@:") && oneOf(plain[2], "])}") {
		return rewrite{i, end, string(plain[1]), true}
	}
	return rewrite{}
}

// unbracket undoes [.], (dot), {@} and the like, also when escaped for Markdown, doubled or spaced out.
func unbracket(text string, i int) rewrite {
	const longest = 12
	open := text[i]
	closer := "])}>"[strings.IndexByte("[({<", open)]
	window := text[i:min(i+longest, len(text))]
	length := strings.IndexByte(window, closer)
	if length < 0 || classesIn(window[:length])&nonASCII != 0 {
		return cmp.Or(unclosedBracket(text, i), typesetBracket(text, i))
	}
	inner := window[1:length]
	change := rewrite{start: i, end: i + length + 1, refangs: true}
	if strings.HasPrefix(inner, string(open)) && strings.HasPrefix(text[change.end:], string(closer)) {
		inner, change.end = inner[1:], change.end+1
	}
	if change.with = lookupFold(disguised, strings.Trim(inner, " \\\r\n")); change.with == "" {
		// evil.[com] and evil[.com]
		label, dotInside := strings.CutPrefix(inner, ".")
		afterName := dotInside && classAt(text, i-1)&alphanumeric != 0 || i > 1 && text[i-1] == '.' && classes[text[i-2]]&alphanumeric != 0
		if open == '[' && afterName && label != "" && (all(label, lower) || all(label, digit) && followsOctet(text, i)) {
			change.with = inner
			return change
		}
		return unclosedBracket(text, i)
	}
	if i > 0 && text[i-1] == '\\' && strings.HasSuffix(inner, `\`) {
		change.start--
	}
	if lookupFold(symbolNames, text[strings.LastIndexByte(text[max(i-12, 0):max(i-1, 0)], ' ')+1+max(i-12, 0):i]) {
		return rewrite{}
	}
	if change.with == "::" && classAt(text, change.start-1)&hex == 0 {
		return rewrite{} // [::] is itself an address
	}
	return closeGaps(text, change)
}

// followsOctet tells 192.0.2.[7] from a footnote after a full stop.
func followsOctet(text string, i int) bool {
	start := i
	for start > max(i-16, 0) && (classes[text[start-1]]&digit != 0 || text[start-1] == '.') {
		start--
	}
	return strings.Count(text[start:i+2], ".") <= 3 && classAt(text, i-2)&digit != 0 && strings.Count(text[start:i], ".") >= 2
}

// closeGaps widens a rewrite over the spaces or the line break that separate it from the rest of its name.
func closeGaps(text string, change rewrite) rewrite {
	start := change.start
	for start > max(change.start-3, 0) && oneOf(text[start-1], " \r\n") {
		start--
	}
	end, broken := afterLineBreak(text, change.end)
	if !broken {
		end = skip(text, change.end, blank, 1)
	}
	if classAt(text, start-1)&(alphanumeric|nameJoiner) == 0 || classAt(text, end)&alphanumeric == 0 {
		return change
	}
	if strings.Contains(text[start:change.start], "\n") && startsWholeName(text[end:]) {
		return change // a list of suffixes, each written [.]evil[.]com
	}
	// A gap on one side only, before a capital, is more likely the end of a sentence.
	if start == change.start && end > change.end && classes[text[end]]&upper != 0 && classes[text[start-1]]&upper == 0 {
		return change
	}
	change.start, change.end = start, end
	return change
}

func startsWholeName(text string) bool {
	label := skip(text, 0, alphanumeric, 64)
	return label > 3 && label < len(text) && oneOf(text[label], "[.-")
}

// unclosedBracket undoes evil[.com, a common slip.
func unclosedBracket(text string, i int) rewrite {
	if strings.HasPrefix(text[i:], "[.") && classAt(text, i-1)&alphanumeric != 0 && classAt(text, i+2)&(lower|digit) != 0 {
		return rewrite{i, i + 2, ".", true}
	}
	return rewrite{}
}

// unopenedBracket undoes evil.]com.
func unopenedBracket(text string, i int) rewrite {
	if i > 1 && text[i-1] == '.' && classes[text[i-2]]&alphanumeric != 0 && classAt(text, i+1)&(lower|digit) != 0 {
		return rewrite{i - 1, i + 1, ".", true}
	}
	return rewrite{}
}

// unescape undoes JSON's \/, Markdown's \_ and the \. of a host written as a pattern, but leaves C:\Users\me\.ssh alone.
func unescape(text string, i int) rewrite {
	if strings.HasPrefix(text[i:], `\/`) {
		return rewrite{start: i, end: i + 2, with: "/"}
	}
	if change := unescapeSpace(text, i); change.end > 0 {
		return change
	}
	dot := strings.HasPrefix(text[i:], `\.`) && classAt(text, i-1)&alphanumeric != 0 && classAt(text, i+2)&alphanumeric != 0
	underscore := strings.HasPrefix(text[i:], `\_`) && i > 0 && (classes[text[i-1]]&alphanumeric != 0 || oneOf(text[i-1], "/?&=_-"))
	if !dot && !underscore {
		return rewrite{}
	}
	const longestName = 100
	for n := i - 1; n >= max(i-longestName, 0) && (classes[text[n]]&alphanumeric != 0 || oneOf(text[n], `.-_\ `)); n-- {
		if text[n] == '\\' && !oneOf(text[n+1], "._") {
			return rewrite{}
		}
		if text[n] == ' ' && classAt(text, n+1)&upper == 0 {
			break
		}
	}
	return rewrite{i, i + 2, text[i+1 : i+2], dot}
}

// unescapeSpace undoes the \n, \r and \t of a quoted string, where what stands before shows that this is no folder.
func unescapeSpace(text string, i int) rewrite {
	const longestToken = 200
	if strings.HasPrefix(text[i:], `\r\n`) {
		return rewrite{start: i, end: i + 4, with: "\n"}
	}
	if i+1 == len(text) || !oneOf(text[i+1], "nrt") {
		return rewrite{}
	}
	start := i
	for start > max(i-longestToken, 0) && text[start-1] > ' ' && text[start-1] != '"' {
		if start--; text[start] == '\\' && (start == 0 || !oneOf(text[start+1], "nrt/") || text[start-1] == '\\') {
			return rewrite{}
		}
	}
	first, _, _ := strings.Cut(text[start:i], `\`)
	afterDrive := strings.HasSuffix(first, ":") && classAt(first, len(first)-3)&letter == 0
	if afterDrive || len(first) <= len("C:") || hasPrefixFold(first, "hk") || strings.ContainsAny(first, "%$") || !strings.ContainsAny(first, ".:") || strings.HasSuffix(first, "..") {
		return rewrite{}
	}
	return rewrite{start: i, end: i + 2, with: "\t"}
}
