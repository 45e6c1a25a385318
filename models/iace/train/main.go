// Command train fits the context scorer's model, and prints its figures. Run it from the repository's root.
//
//	go run ./models/iace/train [-ablate] [-test] [-licence NAME] DATA MODEL
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"slices"

	"github.com/assay-cti/assay/models/iace"
	"github.com/assay-cti/assay/models/internal/corpus"
)

func main() {
	ablate := flag.Bool("ablate", false, "also fit and measure models that lack some kinds of evidence")
	test := flag.Bool("test", false, "measure on the test splits, in place of the dev splits")
	licence := flag.String("licence", "", "learn only from the reports under this licence, such as cc-by-sa-4.0")
	if flag.Parse(); flag.NArg() != 2 {
		log.Fatal("usage: train [-ablate] [-test] [-licence NAME] DATA MODEL")
	}
	data, split := flag.Arg(0), "dev"
	if *test {
		split = "test"
	}
	rows := slices.DeleteFunc(readRows(data, "weak_train"), func(r row) bool { return *licence != "" && r.Licence != *licence })
	lessons := slices.Concat(reportLessons(rows, false), passageLessons("train"))
	if *licence == "" {
		lessons = append(lessons, newsLessons(data, "train")...)
	}
	// The weak labels are too kind to calibrate on: their rules leave out what is hard.
	heldOut := slices.Concat(reportLessons(readRows(data, "weak_dev"), true), newsLessons(data, "dev"), passageLessons("dev"))
	exam := newExam(data, split)
	for _, variant := range []struct {
		name  string
		parts iace.Parts
	}{{"lists alone", 0}, {"plus structure", iace.Structure}, {"plus context terms", iace.Structure | iace.Terms}, {"plus the kernel", iace.Everything}} {
		if !*ablate && variant.parts != iace.Everything {
			continue
		}
		model := corpus.Must(iace.Fit(context.Background(), lessons, variant.parts))
		model.Calibrate(heldOut)
		fmt.Printf("%s, on %s\n", variant.name, split)
		if exam.print(model); variant.parts == iace.Everything {
			corpus.Check(model.Save(flag.Arg(1)))
		}
	}
}
