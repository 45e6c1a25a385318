// Command train fits the tagger and parser, and prints their accuracy.
//
//	go run ./models/syntax/train DATA MODEL
package main

import (
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/assay-cti/assay/models/internal/corpus"
	"github.com/assay-cti/assay/models/syntax"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: train DATA MODEL")
	}
	read := func(name string) []syntax.Tree {
		return corpus.Must(syntax.ReadTreebank(filepath.Join(os.Args[1], "syntax", name+".conllu.gz")))
	}
	model := syntax.Train(read("ewt-train"))
	corpus.Check(model.Save(os.Args[2]))
	for _, name := range []string{"ewt-dev", "ewt-test", "gum-test", "pud-test"} {
		tags, unlabelled, labelled := model.Accuracy(read(name))
		fmt.Printf("%s: tags %.3f, UAS %.3f, LAS %.3f\n", name, tags, unlabelled, labelled)
	}
}
