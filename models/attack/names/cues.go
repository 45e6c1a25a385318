package names

import (
	"slices"
	"strings"

	"github.com/assay-cti/assay/sdk"
)

// The STIX types.
const (
	group    = "intrusion-set"
	malware  = "malware"
	tool     = "tool"
	campaign = "campaign"
)

// typesNamed returns the types of entity that a noun can stand for.
func typesNamed(word string) []string {
	switch strings.TrimSuffix(strings.ToLower(word), "s") {
	case "group", "gang", "apt", "actor", "crew", "hacker", "cluster":
		return []string{group}
	case "operator", "affiliate":
		return []string{group, malware}
	case "ransomware", "malware", "backdoor", "trojan", "rat", "loader", "stealer", "infostealer", "botnet", "implant", "wiper", "worm", "rootkit",
		"downloader", "dropper", "spyware", "keylogger", "webshell", "payload", "variant", "sample":
		return []string{malware, tool}
	case "tool", "utility", "command", "framework", "toolkit", "c2", "beacon":
		return []string{tool, malware}
	case "campaign":
		return []string{campaign, group, malware}
	}
	return nil
}

// subcommands show that a word is one of the system's utilities.
var subcommands = map[string]string{
	"net": "user users group localgroup view use share start stop accounts session config time", "reg": "add query delete save export import",
	"route": "print add", "cmd": "/c /k /q", "arp": "-a", "ping": "-n -c -a -t 127.0.0.1 localhost", "expand": "-f -r", "attrib": "+h +s -h",
}

// neighbours returns the two words on each side of a span, as far as only spaces and quotes part them.
func neighbours(text string, span sdk.Span) (before, after [2]string) {
	const reach, quotes = 40, "\"'“”‘’`*"
	left := text[max(0, span.Start-reach):span.Start]
	left = left[strings.LastIndexAny(left, ".!?:;|\n(")+1:]
	words := strings.Fields(strings.TrimRight(left, quotes))
	for i := 0; i < min(2, len(words)) && !isAlphanumeric(left[len(left)-1]); i++ {
		before[i] = words[len(words)-1-i]
	}
	right := strings.TrimLeft(text[span.End:min(len(text), span.End+reach)], quotes)
	if right, _, _ = strings.Cut(right, "\n"); strings.HasPrefix(right, " ") {
		words = strings.Fields(right)
		for i := 0; i < min(2, len(words)) && (i == 0 || words[0] == after[0]); i++ {
			after[i] = strings.TrimRight(words[i], ".,;:)"+quotes)
		}
	}
	return before, after
}

// choose picks among the entities that share an alias. It returns one that is not sure for an ordinary word with no cue.
func choose(text string, span sdk.Span, aliases []alias) (_ Mention, isSure bool) {
	written := text[span.Start:span.End]
	if len(aliases) == 1 && !aliases[0].isOrdinary {
		return Mention{Span: span, Entity: aliases[0].entity}, true
	}
	// "at" and "net" are everywhere, and are seldom commands.
	if written[0] >= 'a' && len(aliases) == 1 && !mayBeCommand(text, span) && (aliases[0].entity.Type == tool || aliases[0].spelling != written) {
		return Mention{}, false
	}
	before, after := neighbours(text, span)
	cue, types := "", []string(nil)
	for _, word := range []string{before[0], after[0], after[1]} {
		// In "Play ransomware group" the last noun is the one that counts.
		if named := typesNamed(word); named != nil && (word != after[1] || typesNamed(after[0]) != nil && len(named) == 1) {
			cue, types = word, slices.Concat(named, types)
		}
	}
	// "Deployed Carbanak" is the malware, and not the group of that name.
	preferred := types
	if slices.Contains([]string{"used", "uses", "using", "deployed", "deploys", "dropped", "drops", "installed", "installs"}, before[0]) {
		preferred = append(slices.Clone(types), malware, tool)
	}
	rank := func(a alias) int {
		place := slices.Index(preferred, a.entity.Type)
		if place < 0 {
			place = len(preferred)
		}
		if place *= 2; !strings.EqualFold(a.entity.Name, a.spelling) {
			place++
		}
		return place
	}
	best := slices.MinFunc(aliases, func(a, b alias) int { return rank(a) - rank(b) })
	mention := Mention{Span: span, Entity: best.entity}
	if !best.isOrdinary {
		return mention, true
	}
	if best.entity.Type == tool {
		if mention.Cue = commandCue(text, span, before, after); mention.Cue != "" {
			return mention, true
		}
	}
	if written[0] >= 'a' && (written != best.spelling || best.entity.Type == tool) {
		return Mention{}, false
	}
	switch introducer := strings.ToLower(before[1] + " " + before[0]); {
	case before[0] != "" && before[0][0]-'A' < 26 && typesNamed(before[0]) == nil && !isOpener(before[0]):
		return Mention{}, false // the end of a longer name, as in "Google Play"
	case slices.Contains(types, best.entity.Type):
		mention.Cue = cue
	case written == best.spelling && written == strings.ToUpper(written) && len(written) > len("PHOTO") && isLowerCase(before[0]) && isLowerCase(after[0]):
		mention.Cue = "capitals" // as vendors write their names, and as nobody writes a word in running text
	case strings.HasSuffix(introducer, " dubbed") || strings.HasSuffix(introducer, " aka") || introducer == "tracked as" ||
		(before[0] == "called" || before[0] == "named") && slices.Contains(typesNamed(strings.TrimSuffix(before[1], ",")), best.entity.Type):
		mention.Cue = before[0]
	}
	return mention, mention.Cue != ""
}

func isLowerCase(word string) bool { return word != "" && word[0]-'a' < 26 }

// isOpener lists the words that are capitalised before a name without being part of it.
func isOpener(word string) bool {
	return slices.Contains([]string{"The", "A", "An", "New", "Of", "With", "By", "In", "On", "And", "To", "For", "Inside", "Using", "Deploys", "Drops"}, word)
}

func mayBeCommand(text string, span sdk.Span) bool {
	after := text[span.End:]
	return subcommands[text[span.Start:span.End]] != "" || slices.ContainsFunc([]string{" command", " utility", "`", ".exe"}, func(cue string) bool { return strings.HasPrefix(after, cue) })
}

// commandCue finds a utility run as a command, or called one: "net user", "the at command", "`ping`".
func commandCue(text string, span sdk.Span, before, after [2]string) string {
	written := strings.ToLower(text[span.Start:span.End])
	isFree := span.Start == 0 || strings.IndexByte("./\\-_", text[span.Start-1]) < 0
	switch next := strings.ToLower(after[0]); {
	case !isFree:
	case slices.Contains(strings.Fields(subcommands[written]), next):
		return after[0]
	case strings.EqualFold(before[0], "the") && (next == "utility" || next == "command" && after[1] != "line" && after[1] != "and"):
		return after[0]
	case strings.HasSuffix(text[:span.Start], "`") && strings.HasPrefix(text[span.End:], "`"):
		return "`"
	case strings.HasPrefix(strings.ToLower(text[span.End:min(len(text), span.End+4)]), ".exe"):
		return ".exe"
	}
	return ""
}
