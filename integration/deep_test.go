package integration

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/assay-cti/assay/models/encoder/wordpiece"
	"github.com/assay-cti/assay/models/modelfile"
)

const shippedEncoder = "../models/deep/attack-encoder.model"

// deepFolder returns where `make deep` put the runtime and the models.
func deepFolder(t testing.TB) string {
	t.Helper()
	if _, err := os.Stat(filepath.Join(os.Getenv("ASSAY_DEEP"), "attack-encoder.model")); err != nil {
		missing(t, "the deep profile in ASSAY_DEEP")
	}
	return os.Getenv("ASSAY_DEEP")
}

func (d *desk) withDeep() *desk {
	d.env = append(d.env, "ASSAY_DEEP="+deepFolder(d.t))
	return d
}

func TestTokenizerMatchesHuggingFace(t *testing.T) {
	vocabulary := string(must(modelfile.Open(shippedEncoder, nil, "encoder")).Get("vocabulary"))
	d := newDesk(t, "vocabulary.txt", vocabulary)
	texts := strings.Split(everyType+freightReport, "\n")
	pieces := []string{
		"İstanbul", "café", "cafe\u0301", "ΟΔΟΣ", "Straße", "ﬁle", "中文", "한국어", "がぎ", "Привет", "مرحبا", "हिन्दी", "😀", "[SEP]", "[sep]", "don't", "“", "—", "…", "$5", "€",
		"\u00a0", "\u200b", "\u00ad", "\x00", "\x1b", "\u0085", "\u2028", "\ufffd", "\ue000", "\t", "\r\n", " ", " ", " ", "powershell", "##ing", strings.Repeat("a", 60),
	}
	random := rand.New(rand.NewPCG(5, 5))
	for range 2000 {
		var text strings.Builder
		for range random.IntN(8) {
			text.WriteString(pieces[random.IntN(len(pieces))])
		}
		texts = append(texts, text.String())
	}
	peer := exec.Command(tool(t, "python3"), "peers/tokenize_with_hugging_face.py", d.path("vocabulary.txt"))
	peer.Stdin, peer.Stderr = bytes.NewReader(must(json.Marshal(texts))), os.Stderr
	var want [][]wordpiece.Token
	if err := json.Unmarshal(must(peer.Output()), &want); err != nil {
		t.Fatal(err)
	}
	tokenizer := must(wordpiece.New(vocabulary))
	for i, text := range texts {
		if got := tokenizer.Tokenize(text, 512); !slices.Equal(got, want[i]) {
			t.Fatalf("%q:\ngot  %v\nwant %v", text, got, want[i])
		}
	}
}

func TestDeepNeverFallsBack(t *testing.T) {
	d := newDesk(t, "a.txt", "It dumps LSASS memory.", "broken/libonnxruntime.so", "no library", "cut.model", string(must(os.ReadFile(shippedEncoder))[:1000]),
		"cut.hcl", `extractor "attack" { encoder = "cut.model" }`, "other.hcl", `extractor "attack" { encoder = "other.model" }`)
	d.run(2, "enrich", "a.txt", "--profile", "deep").says("run `make deep`")
	d.run(2, "enrich", "a.txt", "--profile", "deep", "-c", "cut.hcl").says("cut.model: the model is damaged or cut short")

	other := must(modelfile.Open(shippedEncoder, nil, "encoder"))
	other.Put("note", []byte("other weights"))
	d.write("other.model", string(other.Bytes()))
	d.env = []string{"ASSAY_DEEP=" + d.path("broken")}
	d.run(2, "enrich", "a.txt", "--profile", "deep", "-c", "other.hcl").says("does not start as ONNX Runtime")
	d.env = nil
	d.withDeep().run(2, "enrich", "a.txt", "--profile", "deep", "-c", "other.hcl").says("the model was fitted to encoder-")
}

func TestADocumentsTechniquesDoNotDependOnItsBatch(t *testing.T) {
	const text = "The loader injects its payload into explorer.exe and then deletes itself. It sends stolen cookies over HTTPS."
	d := newDesk(t, "one.jsonl", jsonLines(text), "many.jsonl", jsonLines(text, "It dumps LSASS memory.", strings.Repeat("It encrypts files. ", 30))).withDeep()
	alone := d.run(0, "enrich", "one.jsonl", "--profile", "deep", "--all").says().record()
	contains(t, alone.Steps[3].Model+alone.Steps[4].Model, "+encoder-")
	equal(t, string(must(json.Marshal(d.run(0, "enrich", "many.jsonl", "--profile", "deep", "--all").records()[0].Findings))), string(must(json.Marshal(alone.Findings))))
}
