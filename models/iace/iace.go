// Package iace tells true indicators from look-alikes, after iACE (Liao and others, CCS 2016).
//
// Facts settle what no context could change. For the rest, a relation checker reads the words and the
// grammar around the candidate, and a second regression weighs its answer with the report's structure.
package iace

import (
	_ "embed"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/assay-cti/assay/models/linear"
	"github.com/assay-cti/assay/models/modelfile"
	"github.com/assay-cti/assay/models/syntax"
	"github.com/assay-cti/assay/sdk"
)

//go:embed iace.model
var builtIn []byte

const (
	kind        = "iace"
	verdictBits = 15
	// ruledOut is the confidence in what a fact rejects.
	ruledOut = 0.01
	// deceptive is that in a link which hides where it leads. No corpus keeps its links, so that cannot be learned.
	deceptive = 0.8
	// cleared is that in a value which the author labels harmless.
	cleared = 0.2
)

// Parts is a set of the kinds of evidence that a model uses, beside lists. All but [Everything] are for the ablation.
type Parts uint8

// The parts.
const (
	Structure Parts = 1 << iota
	Terms
	Kernel
	Everything = Structure | Terms | Kernel
)

// Model is safe for use by many goroutines.
type Model struct {
	ID string
	// Threshold is the least confidence that is accepted.
	Threshold float64
	settings
	topic, relation, verdict, role *linear.Model
	topicWeights, verdictWeights   linear.Binary
	grammar                        *syntax.Model
}

type settings struct {
	Parts       Parts              `json:"parts"`
	Calibration linear.Calibration `json:"calibration"`
}

// Load reads a model file, or the built-in model if path is empty.
func Load(path string) (*Model, error) {
	f, err := modelfile.Open(path, builtIn, kind)
	if err != nil {
		return nil, err
	}
	m := &Model{
		ID: f.ID(), Threshold: 0.5, topic: linear.Get(f, "topic", 2), relation: linear.Get(f, "relation", int(roleCount)),
		verdict: linear.Get(f, "verdict", 2), role: linear.Get(f, "role", int(roleCount)),
	}
	f.GetJSON("settings", &m.settings)
	if !f.Expect(len(m.Calibration) == 2, "calibration") {
		return nil, f.Err()
	}
	m.topicWeights, m.verdictWeights = m.topic.Binary(), m.verdict.Binary()
	m.grammar, err = syntax.BuiltIn()
	return m, err
}

// Save writes the model.
func (m *Model) Save(path string) error {
	f := modelfile.New(kind)
	f.PutJSON("settings", m.settings)
	for name, part := range map[string]*linear.Model{"topic": m.topic, "relation": m.relation, "verdict": m.verdict, "role": m.role} {
		part.Put(f, name)
	}
	return f.Save(path)
}

// workspace is the memory that judging one document needs.
type workspace struct {
	report
	surroundings surroundings
	evidence     evidence
	logits       [roleCount]float32
	lastFeatures []linear.Feature
	roles        []float32
}

var workspaces = sync.Pool{New: func() any { return newWorkspace() }}

func newWorkspace() *workspace {
	return &workspace{report: report{meanings: meanings(), hosts: map[string]*candidate{}, parents: map[string]bool{}, parsed: map[int][]syntax.Token{}}}
}

// open reads a document, and settles what facts do.
func (w *workspace) open(document *sdk.Document, grammar *syntax.Model) {
	w.grammar, w.lastFeatures = grammar, w.lastFeatures[:0]
	w.read(document)
	w.groupFiles()
	for i := range w.candidates {
		c := &w.candidates[i]
		c.judgment.Type, c.judgment.Value, c.note = c.Type, c.Value, w.noteOn(c)
		if fact := w.fact(c); fact.reason != "" {
			c.judgment.Verdict, c.judgment.Confidence, c.judgment.Reason = sdk.Rejected, ruledOut, fact.reason
			c.judgment.Role, c.judgment.Term = roleNames[fact.role], UsualTerm(c.Type, c.Value)
		} else if w.isDeceptiveLink(c) {
			c.judgment.Verdict, c.judgment.Confidence, c.judgment.Reason = sdk.Accepted, deceptive, "a link leads here while its text shows another site"
			c.judgment.Role, c.judgment.Term = roleNames[rolePhishing], UsualTerm(c.Type, c.Value)
		} else if c.note.stated && !c.note.role.isTrue() {
			c.judgment.Verdict, c.judgment.Confidence, c.judgment.Reason = sdk.Rejected, cleared, c.note.reason()
			c.judgment.Role, c.judgment.Term = roleNames[c.note.role], c.openIOCTerm(c.note.role)
		}
	}
}

// Judge returns a judgment for each finding that is an indicator candidate, in their order, and the topic score.
func (m *Model) Judge(document *sdk.Document) ([]sdk.Finding, sdk.Score) {
	const worthKeeping = 2000 // clearing larger maps would slow every small document after this one
	w := workspaces.Get().(*workspace)
	w.open(document, m.grammar)
	topic, topicOdds := w.topicScore(m.topicWeights)
	judgments := make([]sdk.Finding, len(w.candidates))
	for i := range w.candidates {
		if judgments[i] = w.candidates[i].judgment; judgments[i].Verdict == sdk.Unjudged {
			m.judge(w, &w.candidates[i], topicOdds, &judgments[i])
		}
	}
	for i := range w.candidates {
		w.candidates[i].judgment = judgments[i]
	}
	for i := range w.candidates {
		followHolders(&w.candidates[i], &judgments[i])
		followHost(&w.candidates[i], w.hosts[w.candidates[i].host], &judgments[i])
	}
	if w.Document = nil; len(w.mentions) <= worthKeeping {
		workspaces.Put(w)
	}
	return judgments, topic
}

func (m *Model) judge(w *workspace, c *candidate, topicOdds float64, judgment *sdk.Finding) {
	roles := w.weigh(c, m.relation, topicOdds, m.Parts)
	confidence := linear.Sigmoid(m.Calibration.Odds(m.verdictWeights.Odds(w.evidence.features)))
	judgment.Confidence = min(max(rounded(confidence), ruledOut), 1-ruledOut)
	accepted := judgment.Confidence >= m.Threshold
	judgment.Verdict, judgment.Reason = verdictOf(accepted), m.explain(w, bestRole(roles, c.family.roles(accepted)), accepted)

	isUntold := accepted && c.family.isNetwork() && c.family != familyEmail && !slices.ContainsFunc(w.surroundings.ties, tie.tellsFor) && !w.hasVerb()
	// The form of a hash or a mutex says nothing of its role.
	if c.family != familyHash && c.family != familyMarker && !isUntold && (!accepted || !c.note.stated) {
		w.features = roleFeatures(w.features[:0], roles, w.evidence.features)
		roles = m.role.Logits(w.features, w.logits[:])
	}
	role := bestRole(roles, c.family.roles(accepted))
	if isUntold {
		role = roleInfrastructure // the commonest role is not one that the text gave
	}
	if accepted && c.note.stated {
		if role = c.note.role; !strings.Contains(judgment.Reason, "“") {
			first, _, _ := strings.Cut(judgment.Reason, "; ")
			judgment.Reason = c.note.reason() + "; " + first
		}
	}
	judgment.Role, judgment.Term = roleName(role, c.Type), c.openIOCTerm(role)
}

// weigh fills w.evidence, and returns how likely the context alone makes each role.
func (w *workspace) weigh(c *candidate, relation *linear.Model, topicOdds float64, parts Parts) []float32 {
	w.gather(c, &w.evidence, parts)
	if parts&Terms == 0 {
		w.surroundings.ties = nil
		return make([]float32, roleCount)
	}
	w.surround(c, &w.surroundings, parts)
	// The items of a list mostly have the same surroundings.
	if !slices.Equal(w.surroundings.features, w.lastFeatures) {
		w.lastFeatures = append(w.lastFeatures[:0], w.surroundings.features...)
		w.roles = linear.Softmax(relation.Logits(w.surroundings.features, w.roles))
	}
	roles := w.roles
	isTrue := 0.0
	for _, probability := range roles[:roleVictim] {
		isTrue += float64(probability)
	}
	opinion := min(max(linear.Logit(isTrue), -6), 6) / 3
	if isWallet(c.Type) {
		opinion = 0.5 // no wallet is labelled, and talk of money sounds harmless
	}
	if w.evidence.weigh(clueRelation, opinion); !c.alone && len(c.mentions) == 1 {
		w.evidence.word(clueRelation, 0, "the one sentence is all there is to go on", float32(opinion))
	}
	w.evidence.note(w.surroundings.called, w.surroundings.called != 0)
	w.evidence.weigh(clueTopic, min(max(topicOdds, -4), 4)/4)
	w.evidence.note(clueNegated, len(w.surroundings.ties) > 0 && w.surroundings.ties[0].negated)
	return roles
}

// roleFeatures adds the opinion of the context to the evidence, at indexes past those of the clues.
func roleFeatures(features []linear.Feature, roles []float32, evidence []linear.Feature) []linear.Feature {
	for role, probability := range roles {
		if probability > 0.02 {
			features = append(features, linear.Feature{Index: 1<<verdictBits + uint32(role), Value: 3 * float32(math.Sqrt(float64(probability)))})
		}
	}
	return append(features, evidence...)
}

func (w *workspace) hasVerb() bool {
	return slices.ContainsFunc(w.surroundings.ties, func(t tie) bool { return t.group == 0 })
}

func bestRole(scores []float32, among []role) role {
	best := among[0]
	for _, role := range among {
		if scores[role] > scores[best] {
			best = role
		}
	}
	return best
}

// followHolders keeps a host that is named only inside URLs or mail addresses from outranking them all, and gives it their role.
func followHolders(host *candidate, judgment *sdk.Finding) {
	if host.bare || len(host.holders) == 0 || judgment.Verdict != sdk.Accepted {
		return
	}
	best := host.holders[0]
	for _, holder := range host.holders {
		if holder.judgment.Confidence > best.judgment.Confidence {
			best = holder
		}
	}
	switch {
	case strings.HasPrefix(best.Value, "tcp://") || strings.HasPrefix(best.Value, "udp://"):
	case best.judgment.Verdict == sdk.Rejected:
		judgment.Verdict, judgment.Confidence, judgment.Role = sdk.Rejected, best.judgment.Confidence, best.judgment.Role
		judgment.Reason = "it is only the host of a rejected value: " + best.judgment.Reason
	case best.family == familyURL:
		judgment.Role = best.judgment.Role
	}
}

// followHost rejects a page or a mailbox on a site that the text clears, unless much speaks for it: a victim's site may serve malware.
func followHost(c, host *candidate, judgment *sdk.Finding) {
	const convincing = 0.9
	if host != nil && host != c && host.bare && host.class == "" && host.family == familyDomain && host.judgment.Confidence <= cleared &&
		judgment.Verdict == sdk.Accepted && judgment.Confidence < convincing && !c.defanged {
		judgment.Verdict, judgment.Confidence, judgment.Role = sdk.Rejected, cleared, host.judgment.Role
		judgment.Reason = "its host is rejected: " + host.judgment.Reason
	}
}

func verdictOf(accepted bool) sdk.Verdict {
	if accepted {
		return sdk.Accepted
	}
	return sdk.Rejected
}

func rounded(value float64) float64 { return math.Round(value*100) / 100 }
