package config

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
)

// scope evaluates the expressions of one file.
type scope struct {
	folder  string
	context *hcl.EvalContext
}

func newScope(folder string) *scope {
	if absolute, err := filepath.Abs(folder); err == nil {
		folder = absolute
	}
	s := &scope{folder: folder}
	s.context = &hcl.EvalContext{Functions: map[string]function.Function{
		"env":         envFunction(),
		"file":        s.fileFunction(),
		"concat":      stdlib.ConcatFunc,
		"contains":    stdlib.ContainsFunc,
		"length":      stdlib.LengthFunc,
		"lower":       stdlib.LowerFunc,
		"split":       stdlib.SplitFunc,
		"strcontains": textTest(strings.Contains),
		"startswith":  textTest(strings.HasPrefix),
		"endswith":    textTest(strings.HasSuffix),
	}}
	return s
}

func envFunction() function.Function {
	return function.New(&function.Spec{
		Params:   []function.Parameter{{Name: "name", Type: cty.String}},
		VarParam: &function.Parameter{Name: "fallback", Type: cty.String},
		Type:     function.StaticReturnType(cty.String),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			if value, set := os.LookupEnv(args[0].AsString()); set {
				return cty.StringVal(value), nil
			}
			if len(args) > 1 {
				return args[1], nil
			}
			return cty.NilVal, fmt.Errorf("the environment variable %s is not set", args[0].AsString())
		},
	})
}

// fileFunction drops the final line break, which editors add and which would spoil a key.
func (s *scope) fileFunction() function.Function {
	return function.New(&function.Spec{
		Params: []function.Parameter{{Name: "path", Type: cty.String}},
		Type:   function.StaticReturnType(cty.String),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			content, err := readText(s.resolve(args[0].AsString()))
			return cty.StringVal(strings.TrimRight(string(content), "\r\n")), err
		},
	})
}

func textTest(test func(text, part string) bool) function.Function {
	return function.New(&function.Spec{
		Params: []function.Parameter{{Name: "text", Type: cty.String}, {Name: "part", Type: cty.String}},
		Type:   function.StaticReturnType(cty.Bool),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			return cty.BoolVal(test(args[0].AsString(), args[1].AsString())), nil
		},
	})
}
