// Command derive writes the table of names from ATT&CK's bundles and MISP's galaxy of threat actors.
//
//	go run ./models/attack/names/derive DATA ENCODER > models/attack/names/names.tsv
//
// The encoder's vocabulary serves as a dictionary of ordinary words.
package main

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/goccy/go-json/v2"

	"github.com/assay-cti/assay/models/attack/kb"
	"github.com/assay-cti/assay/models/internal/corpus"
	"github.com/assay-cti/assay/models/modelfile"
)

var separators = regexp.MustCompile(`[^a-zA-Z0-9]+`)

func key(name string) string { return strings.ToLower(separators.ReplaceAllString(name, "")) }

// otherMeanings are words, elements, people and products that the encoder's vocabulary is too small to hold.
var otherMeanings = strings.Fields(`actinium allanite allwinner americium andromeda anubis armageddon avenger axiom backspace badnews bahamut barium
	bazar biscuit bismuth bookworm briar bromine brushfire bubblewrap buckeye bumblebee caminho cerberus chafer chimborazo chimera chopstick chromium cicada cleaver
	coathanger confucius conti copernicium crutch curium darkmatter deadeye deadwood donut dragonfish dragonfly driftwood dubnium dustpan elbrus electrum elfin
	embargo emissary escobar europium fireant flamer flashflood frutas gadolinium gallium gazer griffon hafnium halfbaked haymaker hellokitty helminth hexane
	hildegard holmium hornbill httpclient insomnia iridium kaba kessel kido krypton leviathan lowball lurid lyceum machete mafalda mandrake manganese mantis
	matryoshka medusa mythic nebulae neodymium newscaster pacemaker pallas patchwork peppy pipedream plutonium polonium promethium radium raindrop rancor
	rattlesnake reaver reptile responder riptide rubidium samas sardonic seaborgium shipshape shotput sidewinder skid sliver soundbite spica springtail strider
	strontium sunbird sunburst sunspot supernova swallowtail taal tangelo tantalum teardrop terracotta textmate thallium trailblaze triton uppercut vermin
	warzone whitefly yttrium zipline zirconium zlib cuba`)

// moreAliases are spellings that reports use and ATT&CK lacks.
var moreAliases = map[string][]string{
	"G0032": {"Lazarus"}, "G0034": {"Sandworm"}, "G0047": {"Gamaredon"}, "S0611": {"Cl0p"}, "S1213": {"LummaC2", "Lumma"}, "S1240": {"?RedLine"},
	"S1148": {"?Raccoon"},
}

// families are known to ATT&CK only by their versions.
var families = []string{"LockBit"}

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: derive DATA ENCODER")
	}
	path := func(name string) string { return filepath.Join(os.Args[1], name) }
	base := corpus.Must(kb.Read(path("attack/kb/mobile-attack.json.gz"), path("attack/kb/ics-attack.json.gz"), path("attack/kb/enterprise-attack.json.gz")))
	addSynonyms(base.Entities, path("attack/galaxies/threat-actor.json.gz"))
	dictionary := strings.Fields(string(corpus.Must(modelfile.Open(os.Args[2], nil, "encoder")).Get("vocabulary")))
	slices.Sort(dictionary)
	lower, cased := usage(path("reports/weak_train.jsonl.gz"))
	fmt.Println("# ATT&CK id, STIX id, created, name, aliases. From MITRE ATT&CK and the MISP galaxy of threat actors; see NOTICE.")
	for _, entity := range base.Entities {
		fields, seen := []string{entity.ID, entity.STIXID, entity.Created}, map[string]bool{"": true}
		for _, alias := range append([]string{entity.Name}, entity.Aliases...) {
			k := key(alias)
			if seen[k] {
				continue
			}
			_, isWord := slices.BinarySearch(dictionary, k)
			_, isPlural := slices.BinarySearch(dictionary, strings.TrimSuffix(k, "s"))
			// Analysts write a utility's name in lower case, so that alone does not make it a word.
			isMostlyLower := lower[k] > cased[k] && (entity.Type != "tool" || strings.Contains(alias, " ")) && !strings.ContainsAny(alias, "0123456789.")
			if seen[k] = true; isWord || isPlural || isMostlyLower || len(k) <= 3 || slices.Contains(otherMeanings, k) {
				alias = "?" + alias
			}
			fields = append(fields, alias)
		}
		fmt.Println(strings.Join(append(fields, moreAliases[entity.ID]...), "\t"))
	}
	for _, name := range families {
		fmt.Println("\tmalware\t\t" + name)
	}
}

// addSynonyms takes from each actor of the galaxy that matches one group, and no other actor's, the names that nothing else has.
func addSynonyms(entities []kb.Entity, galaxy string) {
	var clusters struct {
		Values []struct {
			Value string `json:"value"`
			Meta  struct {
				Synonyms []string `json:"synonyms"`
			} `json:"meta"`
		} `json:"values"`
	}
	corpus.Check(json.Unmarshal(corpus.Must(corpus.Read(galaxy)), &clusters))
	owners, uses := map[string][]int{}, map[string]int{}
	for i, entity := range entities {
		for _, alias := range append([]string{entity.Name}, entity.Aliases...) {
			owners[key(alias)] = append(owners[key(alias)], i)
		}
	}
	for _, cluster := range clusters.Values {
		for _, name := range append([]string{cluster.Value}, cluster.Meta.Synonyms...) {
			uses[key(name)]++
		}
	}
	for _, cluster := range clusters.Values {
		var groups []int
		names := append([]string{cluster.Value}, cluster.Meta.Synonyms...)
		for _, name := range names {
			for _, i := range owners[key(name)] {
				if entities[i].Type == "intrusion-set" && !slices.Contains(groups, i) {
					groups = append(groups, i)
				}
			}
		}
		for _, name := range names {
			// A single word without a number is too often a product, a place or a piece of malware.
			isDistinctive := strings.ContainsAny(name, " 0123456789") && len(key(name)) > 4 && !strings.HasPrefix(name, "Group ") && !strings.HasPrefix(name, "G0")
			if len(groups) == 1 && len(owners[key(name)]) == 0 && uses[key(name)] == 1 && isDistinctive && !strings.HasPrefix(name, "Operation") {
				entities[groups[0]].Aliases = append(entities[groups[0]].Aliases, name)
			}
		}
	}
}

// usage counts how often reports write each word, and each pair of words, in lower case and otherwise.
func usage(path string) (lower, cased map[string]int) {
	lower, cased = map[string]int{}, map[string]int{}
	type report struct {
		Text string `json:"text"`
	}
	for _, r := range corpus.Must(corpus.Rows[report](path)) {
		previous := ""
		for word := range strings.FieldsSeq(r.Text) {
			word = strings.TrimRight(word, ".,;:")
			for _, written := range slices.Compact([]string{word, previous + word}) {
				if small := strings.ToLower(written); small == written {
					lower[small]++
				} else {
					cased[small]++
				}
			}
			previous = word
		}
	}
	return lower, cased
}
