package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/assay-cti/assay/models/iace"
	"github.com/assay-cti/assay/models/internal/corpus"
	"github.com/assay-cti/assay/sdk"
)

// sharedHosts serve harmless and hostile URLs alike.
const sharedHosts = `github.com raw.githubusercontent.com gitlab.com www.dropbox.com drive.google.com docs.google.com cdn.discordapp.com pastebin.com
	bit.ly tinyurl.com t.me onedrive.live.com mega.nz sourceforge.net archive.org www.canva.com www.notion.so app.box.com cdn.jsdelivr.net`

var slotPattern = regexp.MustCompile(`\{([a-z]+):([a-z0-9-]+)\}`)

// passageLessons fills the slots of the written passages. True and false values are made alike, so only the
// words can tell them apart. One passage in ten is for the dev split, and one for the test split.
func passageLessons(split string) (lessons []iace.Lesson) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, fields := range corpus.Table(string(corpus.Must(os.ReadFile(examples + "passages.txt")))) {
		passage := strings.ReplaceAll(fields[0], `\n`, "\n")
		if []string{"test", "dev", "train"}[min(checksum(passage)%10, 2)] != split {
			continue
		}
		lessons = append(lessons, fill(passage, random, false))
		if copied := fill(passage, random, true); strings.Contains(copied.Text, "[.]") {
			copied.IsCopy = true
			lessons = append(lessons, copied)
		}
	}
	return lessons
}

func fill(passage string, random *rand.Rand, defang bool) iace.Lesson {
	var filled strings.Builder
	roles, from := map[int]string{}, 0
	for _, slot := range slotPattern.FindAllStringSubmatchIndex(passage, -1) {
		filled.WriteString(passage[from:slot[0]])
		slotType, role := passage[slot[2]:slot[3]], passage[slot[4]:slot[5]]
		value := randomValue(slotType, random)
		// An author who defangs does so to some victims' hosts too, but never to a citation.
		if defang && role != "reference" && (iace.IsTrueRole(role) || random.IntN(3) == 0) && slices.Contains([]string{"ip", "domain", "url", "email"}, slotType) {
			value = strings.Replace(value, ".", "[.]", 1)
		}
		roles[filled.Len()], from = role, slot[1]
		filled.WriteString(value)
	}
	lesson := iace.Lesson{
		Document: prepare(sdk.Document{Text: filled.String() + passage[from:]}), Labels: map[[2]string]iace.Label{},
		Fold: int(checksum(passage) / 10 % iace.Folds), IsInvented: true,
	}
	for _, finding := range lesson.Findings {
		if role := roles[finding.Evidence[0].Start]; role != "" {
			label := iace.Label{True: iace.IsTrueRole(role), Role: role, Weight: writtenWeight}
			if !label.True {
				label.Weight *= falseShare
			}
			lesson.Labels[[2]string{finding.Type, finding.Value}] = label
		}
	}
	return lesson
}

func randomValue(slotType string, random *rand.Rand) string {
	pick := func(options string) string {
		fields := strings.Fields(options)
		return fields[random.IntN(len(fields))]
	}
	word := func() (word string) {
		for range 2 + random.IntN(3) {
			word += pick("b c d f g k l m n p r s t v st tr") + pick("a e i o u ar on")
		}
		return word
	}
	name := func() string {
		return word() + []string{"", "", "-" + word(), fmt.Sprint(random.IntN(99))}[random.IntN(4)]
	}
	domain := func() string {
		return []string{"", "", word() + "."}[random.IntN(3)] + name() + pick(".com .com .com .com .com .com .net .net .org .info .de .io .co.uk .ru .xyz .top .site .cn .fr .us .co .biz .online")
	}
	file := func() string {
		return name() + pick(".exe .exe .dll .zip .zip .docx .ps1 .js .xml .dat .msi .pdf .lnk .bin .xlsx .rar .txt")
	}
	switch slotType {
	case "ip":
		return fmt.Sprintf("%d.%d.%d.%d", 20+random.IntN(70), random.IntN(256), 10+random.IntN(246), 1+random.IntN(254))
	case "domain":
		return domain()
	case "url":
		if random.IntN(3) == 0 {
			return "https://" + pick(sharedHosts) + "/" + word() + "/" + name() + pick("/ / /main /a/b /raw/x /setup.exe /d.zip /view")
		}
		return pick("http:// https:// https://") + domain() + "/" + word() + pick("/ /index.php /view.html /a/b /get?id=7 /setup.exe")
	case "email":
		return word() + "@" + domain()
	case "hash":
		return fmt.Sprintf("%016x%016x%016x%016x", random.Uint64(), random.Uint64(), random.Uint64(), random.Uint64())[:32+32*random.IntN(2)]
	case "path":
		return pick(`C:\ProgramData\ C:\Users\Public\ %APPDATA%\ C:\Windows\Temp\ D:\data\`) + word() + `\` + file()
	case "key":
		return pick(`HKCU\Software\ HKLM\SOFTWARE\ HKCU\Software\Microsoft\`) + word() + `\` + word()
	case "mutex":
		return `Global\` + name()
	case "offset":
		return []string{fmt.Sprint(random.IntN(9000)), fmt.Sprintf("%#x", random.IntN(90000))}[random.IntN(2)]
	}
	return file()
}
