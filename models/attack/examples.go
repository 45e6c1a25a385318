package attack

import (
	_ "embed"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"

	"github.com/assay-cti/assay/models/attack/kb"
	"github.com/assay-cti/assay/models/internal/corpus"
	"github.com/assay-cti/assay/sdk"
)

// Example is a text to learn from.
type Example struct {
	Text string `json:"text"`
	// Techniques is empty for a text that tells of no attack.
	Techniques []string `json:"techniques"`
	Source     string   `json:"source"`
	// Among lists the only techniques that the labeller looked for, if not all. The text may then show
	// others, and a parent stands for its sub-techniques too.
	Among []string `json:"among,omitempty"`
	// IsDistilled says that the techniques are the deep profile's opinion, each repeated by its share. "" among them is none.
	IsDistilled bool `json:"-"`
	// Weight is how many examples it counts for. Zero is one.
	Weight float64 `json:"-"`
}

// The sources of the examples that come from ATT&CK itself.
const (
	SourceDescription = "description"
	SourceProcedure   = "procedure"
	SourceDefence     = "defence"
)

// SourceAdvice is the written advice, marketing and denials. They are full of attack's words, so only the gate learns from them.
const SourceAdvice = "advice"

// ExamplesOf turns ATT&CK's own text into examples, which is all that SMET learns from.
func ExamplesOf(base *kb.Base) []Example {
	var examples []Example
	add := func(source, text string, techniques ...string) {
		examples = append(examples, Example{Text: text, Techniques: techniques, Source: source})
	}
	for _, technique := range base.Techniques {
		add(SourceDescription, technique.Name, technique.ID)
		for _, sentence := range sentencesOf(base.Descriptions[technique.ID]) {
			add(SourceDescription, sentence, technique.ID)
		}
	}
	for _, procedure := range base.Procedures {
		add(SourceProcedure, anonymous(procedure), procedure.Technique)
	}
	seen := map[string]bool{}
	for _, defence := range base.Defences {
		// Later sentences often explain the attack.
		if sentences := sentencesOf(defence); len(sentences) > 0 && !seen[sentences[0]] {
			seen[sentences[0]] = true
			add(SourceDefence, sentences[0])
		}
	}
	return examples
}

// sentencesOf is enough for ATT&CK's tidy prose. It leaves out fragments.
func sentencesOf(text string) []string {
	const minLength = 25
	var sentences []string
	start := 0
	for i := range len(text) {
		ends := i == len(text)-1 || text[i] == '.' && i+2 < len(text) && text[i+1] == ' ' && text[i+2] >= 'A' && text[i+2] <= 'Z' &&
			!strings.HasSuffix(text[:i], "e.g") && !strings.HasSuffix(text[:i], "i.e")
		if ends && i-start >= minLength {
			sentences, start = append(sentences, strings.TrimSpace(text[start:i+1])), i+1
		}
	}
	return sentences
}

// anonymous words a procedure as a report would, so that a family's name is not learned as a sign of what it does.
// A tool's name is such a sign, and stays.
func anonymous(procedure kb.Procedure) string {
	text, name := procedure.Text, procedure.User.Name
	subjects := []string{"the malware", "it", "the backdoor", "the sample", "the implant", "the trojan", "this variant"}
	switch procedure.User.Type {
	case "tool":
		return text
	case "campaign":
		if opening, rest, found := strings.Cut(text, name+", "); found && len(opening) <= len("During the ") {
			return rest
		}
		subjects = []string{"the campaign"}
	case "intrusion-set":
		subjects = []string{"the group", "the attacker", "the threat actor", "the adversary", "the actor", "the operator"}
	}
	return strings.ReplaceAll(text, name, subjects[int(crc32.ChecksumIEEE([]byte(text))>>1)%len(subjects)])
}

//go:embed examples/sentences.tsv
var writtenSentences string

// WrittenExamples returns the project's model-written sentences, which give rare techniques the voice of a report.
func WrittenExamples() []Example {
	var examples []Example
	for _, row := range corpus.Table(writtenSentences) {
		example := Example{Text: row[1], Source: "written"}
		if row[0] == "advice" {
			example.Source = SourceAdvice
		} else if row[0] != "-" {
			example.Techniques = []string{row[0]}
		}
		examples = append(examples, example)
	}
	return examples
}

// ownWeight makes a few of a user's sentences tell against the hundreds that ATT&CK has for a common technique.
const ownWeight = 5

// ReadExamples reads a user's labelled texts from JSON Lines, those of reports and those of vulnerabilities.
func ReadExamples(path string, base *kb.Base) (behaviours, flaws []Example, err error) {
	type row struct {
		Text       string    `json:"text"`
		Techniques *[]string `json:"techniques"`
		Kind       string    `json:"kind"`
	}
	err = corpus.EachRow(path, func(r row) error {
		if strings.TrimSpace(r.Text) == "" || r.Techniques == nil {
			return errors.New(`a line needs "text" and "techniques", which is [] for a text that shows none`)
		}
		if r.Kind != "" && !slices.Contains(sdk.DocumentKinds, r.Kind) {
			return fmt.Errorf("there is no kind %q: choose from %s", r.Kind, strings.Join(sdk.DocumentKinds, ", "))
		}
		example := Example{Text: r.Text, Source: path, Weight: ownWeight}
		for _, id := range *r.Techniques {
			if id = strings.ToUpper(strings.TrimSpace(id)); !base.Knows(id) {
				return fmt.Errorf("%q is no live technique in the bundles", id)
			}
			example.Techniques = append(example.Techniques, id)
		}
		if r.Kind == sdk.KindVulnerability {
			flaws = append(flaws, example)
		} else {
			behaviours = append(behaviours, example)
		}
		return nil
	})
	if err == nil && len(behaviours)+len(flaws) == 0 {
		err = fmt.Errorf("%s holds no examples", path)
	}
	return behaviours, flaws, err
}
