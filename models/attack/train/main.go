// Command train fits the attack extractor's model, and prints its figures. Run it from the repository's root.
//
//	train -dump FOLDER DATA          write the examples for encoder.py
//	train -pack FOLDER ENCODER       make an encoder file of what export.py wrote
//	train [-encoder ENCODER] [-paper] [-test] DATA MODEL
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/assay-cti/assay/models/attack"
	"github.com/assay-cti/assay/models/encoder"
	"github.com/assay-cti/assay/models/internal/corpus"
)

const encoderWidth, encoderTokens = 384, 128

func main() {
	dump := flag.String("dump", "", "write the examples to this folder")
	pack := flag.String("pack", "", "pack the graph and vocabulary in this folder")
	encoderPath := flag.String("encoder", "", "also fit the deep profile, to this encoder file")
	paper := flag.Bool("paper", false, "learn from ATT&CK's text alone")
	test := flag.Bool("test", false, "measure on the test splits, in place of the dev splits")
	switch flag.Parse(); {
	case *dump != "" && flag.NArg() == 1:
		data(flag.Arg(0)).dump(*dump)
	case *pack != "" && flag.NArg() == 1:
		read := func(name string) []byte { return corpus.Must(os.ReadFile(filepath.Join(*pack, name))) }
		corpus.Check(encoder.PackTransformer(read("encoder.onnx"), read("vocabulary.txt"), encoderWidth, encoderTokens).Save(flag.Arg(0)))
	case flag.NArg() == 2:
		split := "dev"
		if *test {
			split = "test"
		}
		corpus.Check(data(flag.Arg(0)).fit(*encoderPath, split, *paper).Save(flag.Arg(1)))
	default:
		log.Fatal("usage: see go doc ./models/attack/train")
	}
}

func (d data) fit(encoderPath, split string, paper bool) *attack.Model {
	ctx, course := context.Background(), d.course(paper)
	model := corpus.Must(attack.Fit(ctx, course))
	measure := func(profile string) {
		fmt.Printf("%s, on %s\n", profile, split)
		reports, vulnerabilities := d.tune(model)
		if d.report(model, split, reports, vulnerabilities); paper && split == "test" {
			d.reportAsSMET(model)
		}
	}
	if encoderPath != "" {
		transformer := corpus.Must(encoder.OpenTransformer(encoderPath, ""))
		if corpus.Check(model.FitDeep(ctx, course, transformer, transformer.ID)); !paper {
			corpus.Check(model.Distil(ctx, course, d.unlabelled(course)))
		}
		measure("deep")
		model.UseFast()
	}
	measure("fast")
	return model
}
