package config

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/assay-cti/assay/agent/suggest"
	"github.com/assay-cti/assay/sdk"
)

// Condition is a `when` expression. A score or meta key that a document lacks is unknown, and a
// condition whose result is unknown does not hold.
type Condition struct {
	expression hcl.Expression
	scope      *scope
}

var plainVariables = map[string]func(*sdk.Document) string{
	"id":       func(d *sdk.Document) string { return d.ID },
	"kind":     func(d *sdk.Document) string { return d.Kind },
	"title":    func(d *sdk.Document) string { return d.Title },
	"url":      func(d *sdk.Document) string { return d.URL },
	"language": func(d *sdk.Document) string { return d.Language },
	"source":   func(d *sdk.Document) string { return d.Source },
	"tlp":      func(d *sdk.Document) string { return max(d.TLP, sdk.TLPClear).String() },
}

// keyedVariables are read one key at a time, as in score.relevance.
var keyedVariables = map[string]func(d *sdk.Document, key string) cty.Value{
	"score": highestScore,
	"meta":  metaValue,
	"found": func(d *sdk.Document, findingType string) cty.Value {
		if values := acceptedValues(d, findingType); len(values) > 0 {
			return cty.ListVal(values)
		}
		return cty.ListValEmpty(cty.String)
	},
	"count": func(d *sdk.Document, findingType string) cty.Value {
		return cty.NumberIntVal(int64(len(acceptedValues(d, findingType))))
	},
}

func acceptedValues(d *sdk.Document, findingType string) []cty.Value {
	var values []cty.Value
	for _, finding := range d.Findings {
		if finding.Verdict == sdk.Accepted && (finding.Type == findingType || findingType == "all") {
			values = append(values, cty.StringVal(finding.Value))
		}
	}
	return values
}

func highestScore(d *sdk.Document, name string) cty.Value {
	var values []float64
	for _, score := range d.Scores {
		if score.Name == name && !score.Unknown {
			values = append(values, score.Value)
		}
	}
	if len(values) == 0 {
		return cty.UnknownVal(cty.Number)
	}
	return cty.NumberFloatVal(slices.Max(values))
}

func metaValue(d *sdk.Document, key string) cty.Value {
	var meta map[string]json.RawMessage
	var value ctyjson.SimpleJSONValue
	if json.Unmarshal(d.Meta, &meta) != nil || value.UnmarshalJSON(meta[key]) != nil || value.IsNull() {
		return cty.DynamicVal
	}
	return value.Value
}

// keyOf returns the name after the first dot or in the first brackets.
func keyOf(traversal hcl.Traversal) string {
	if len(traversal) < 2 {
		return ""
	}
	switch step := traversal[1].(type) {
	case hcl.TraverseAttr:
		return step.Name
	case hcl.TraverseIndex:
		if step.Key.Type() == cty.String {
			return step.Key.AsString()
		}
	}
	return ""
}

// Needs lists the products that must exist before the condition is evaluated.
func (c *Condition) Needs() []string {
	if c == nil {
		return nil
	}
	needs := []string{sdk.ProductText} // the step that reads the text also settles the title, kind and marking
	for _, traversal := range c.expression.Variables() {
		switch traversal.RootName() {
		case "score":
			needs = append(needs, "score."+keyOf(traversal))
		case "found", "count":
			needs = append(needs, sdk.ProductVerdicts)
		}
	}
	return needs
}

// Check finds misspelt names and wrong types before any document is read. scores lists those that steps give.
func (c *Condition) Check(scores []string) error {
	if c == nil {
		return nil
	}
	variables := slices.Concat(slices.Collect(maps.Keys(plainVariables)), slices.Collect(maps.Keys(keyedVariables)))
	for _, traversal := range c.expression.Variables() {
		var err error
		switch root, key := traversal.RootName(), keyOf(traversal); {
		case !slices.Contains(variables, root):
			err = fmt.Errorf("there is no variable %q: %s", root, suggest.Hint(root, variables))
		case keyedVariables[root] != nil && key == "":
			err = fmt.Errorf("%s needs a name after it, as in %s.NAME", root, root)
		case root == "score" && !slices.Contains(scores, key):
			err = fmt.Errorf("no step gives the score %q: %s", key, suggest.Hint(key, scores))
		}
		if err != nil {
			return at(traversal.SourceRange(), fmt.Errorf("when: %w", err))
		}
	}
	_, err := c.Holds(&sdk.Document{})
	return cmp.Or(err, c.checkLiterals())
}

// checkLiterals refuses a comparison with a value that never occurs: tlp != "RED" would let everything through.
func (c *Condition) checkLiterals() (err error) {
	choices := map[string][]string{"tlp": sdk.TLPNames(), "kind": sdk.DocumentKinds}
	check := func(variable, other hcl.Expression) {
		value, _ := other.Value(nil)
		known := choices[hcl.ExprAsKeyword(variable)]
		if known == nil || !value.IsWhollyKnown() || value.IsNull() {
			return
		}
		values := []cty.Value{value}
		if value.CanIterateElements() {
			values = value.AsValueSlice()
		}
		for _, v := range values {
			if v.Type() == cty.String && !slices.Contains(known, v.AsString()) {
				err = at(other.Range(), fmt.Errorf("when: %s is never %q: %s", hcl.ExprAsKeyword(variable), v.AsString(), suggest.Hint(v.AsString(), known)))
			}
		}
	}
	_ = hclsyntax.VisitAll(c.expression.(hclsyntax.Expression), func(node hclsyntax.Node) hcl.Diagnostics {
		if comparison, ok := node.(*hclsyntax.BinaryOpExpr); ok {
			check(comparison.LHS, comparison.RHS)
			check(comparison.RHS, comparison.LHS)
		} else if call, ok := node.(*hclsyntax.FunctionCallExpr); ok && call.Name == "contains" && len(call.Args) == 2 {
			check(call.Args[1], call.Args[0])
		}
		return nil
	})
	return err
}

// Holds evaluates the condition for a document. A nil condition always holds.
func (c *Condition) Holds(document *sdk.Document) (bool, error) {
	if c == nil {
		return true, nil
	}
	context := c.scope.context.NewChild()
	context.Variables = map[string]cty.Value{}
	keyed := map[string]map[string]cty.Value{}
	for _, traversal := range c.expression.Variables() {
		root := traversal.RootName()
		if read := plainVariables[root]; read != nil {
			context.Variables[root] = cty.StringVal(read(document))
		} else if read := keyedVariables[root]; read != nil {
			if keyed[root] == nil {
				keyed[root] = map[string]cty.Value{}
			}
			keyed[root][keyOf(traversal)] = read(document, keyOf(traversal))
			context.Variables[root] = cty.ObjectVal(keyed[root])
		}
	}
	value, diagnostics := c.expression.Value(context)
	switch {
	case diagnostics.HasErrors():
		return false, fromDiagnostics(diagnostics)
	case value.Type() != cty.Bool && value.Type() != cty.DynamicPseudoType:
		return false, at(c.expression.Range(), errors.New("when: the result must be true or false; write the expression without quotes"))
	}
	return value.RawEquals(cty.True), nil
}
