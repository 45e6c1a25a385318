package attack

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/assay-cti/assay/models/attack"
	"github.com/assay-cti/assay/models/attack/kb"
	"github.com/assay-cti/assay/models/modelfile"
)

const refitUsage = "refit -o MODEL [--labels FILE.jsonl]... BUNDLE...: fits a model to ATT&CK bundles and your own labelled sentences"

func (e *Extractor) refit(ctx context.Context, args []string, stdout io.Writer) error {
	var bundles, labelFiles []string
	flags := flag.NewFlagSet("refit", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	output := flags.String("o", "", "")
	flags.Func("labels", "", func(path string) error { labelFiles = append(labelFiles, path); return nil })
	for len(args) > 0 {
		if err := flags.Parse(args); errors.Is(err, flag.ErrHelp) {
			fmt.Fprintln(stdout, "usage: "+refitUsage)
			return nil
		} else if err != nil {
			return fmt.Errorf("%w; usage: %s", err, refitUsage)
		}
		if args = flags.Args(); len(args) > 0 {
			bundles, args = append(bundles, args[0]), args[1:]
		}
	}
	if len(bundles) == 0 {
		bundles = e.Bundles
	}
	if *output == "" || len(bundles) == 0 {
		return errors.New("usage: " + refitUsage)
	}
	if err := checkOutput(*output); err != nil {
		return err
	}
	base, err := kb.Read(bundles...)
	if err != nil {
		return err
	}
	course, own := attack.Course{Base: base, Behaviours: attack.ExamplesOf(base)}, 0
	for _, example := range attack.WrittenExamples() {
		if !slices.ContainsFunc(example.Techniques, func(id string) bool { return !base.Knows(id) }) {
			course.Behaviours = append(course.Behaviours, example)
		}
	}
	for _, path := range labelFiles {
		behaviours, flaws, err := attack.ReadExamples(path, base)
		if err != nil {
			return err
		}
		course.Behaviours, course.Flaws, own = append(course.Behaviours, behaviours...), append(course.Flaws, flaws...), own+len(behaviours)+len(flaws)
	}
	fmt.Fprintf(stdout, "fitting %d techniques to %d examples, %d of them yours\n", len(base.Techniques), len(course.Behaviours)+len(course.Flaws), own)
	for _, domain := range slices.Sorted(maps.Keys(e.model.Releases)) {
		if _, kept := base.Releases[domain]; !kept {
			fmt.Fprintf(stdout, "no bundle is of %s, so the new model will not know its techniques\n", domain)
		}
	}
	model, err := e.model.Refit(ctx, course)
	if err == nil {
		err = model.Save(*output)
	}
	if err == nil {
		fmt.Fprintf(stdout, "wrote %s; use it with: extractor \"attack\" { model = %q }\n", *output, *output)
	}
	return err
}

// checkOutput fails now for what would otherwise fail, or do harm, after minutes of work.
func checkOutput(output string) error {
	if _, err := os.Stat(filepath.Dir(output)); err != nil {
		return fmt.Errorf("-o: %w", err)
	}
	if _, err := os.Lstat(output); err == nil && !modelfile.IsModel(output) {
		return fmt.Errorf("-o: %s is no model file, and would be overwritten", output)
	}
	return nil
}
