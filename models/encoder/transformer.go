package encoder

import (
	"context"
	"fmt"
	"math"
	"math/bits"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/assay-cti/assay/models/encoder/wordpiece"
	"github.com/assay-cti/assay/models/linear"
	"github.com/assay-cti/assay/models/modelfile"
)

const (
	transformerKind = "encoder"
	// batchTokens is enough to keep a core's matrix units busy, and little enough to waste few on padding.
	batchTokens = 320
)

// Transformer is the deep profile's encoder: a BERT with eight-bit weights, whose token states are averaged.
type Transformer struct {
	// ID names the weights, so that a head can tell whether it was fitted to them.
	ID string
	transformerShape
	tokenizer *wordpiece.Tokenizer
	session   session
	// cores is shared by all calls. A batch runs on one core, which wastes less than splitting it would.
	cores chan struct{}
}

type transformerShape struct {
	Width     int `json:"width"`
	MaxTokens int `json:"max_tokens"`
}

// session runs the graph on a batch of padded ids, and fills states with a vector for each token.
type session func(ids, lengths []int32, states []float32) error

// PackTransformer makes the model file of an exported ONNX graph and its vocabulary.
func PackTransformer(graph, vocabulary []byte, width, maxTokens int) *modelfile.File {
	f := modelfile.New(transformerKind)
	f.Put("graph", graph)
	f.Put("vocabulary", vocabulary)
	f.PutJSON("shape", transformerShape{width, maxTokens})
	return f
}

// DeepFolders lists where the deep profile may be installed, the first choice first.
func DeepFolders() []string {
	if folder := os.Getenv("ASSAY_DEEP"); folder != "" {
		return []string{folder}
	}
	var folders []string
	if executable, err := os.Executable(); err == nil {
		folders = append(folders, filepath.Join(filepath.Dir(executable), "deep"))
	}
	if data := os.Getenv("XDG_DATA_HOME"); data != "" {
		return append(folders, filepath.Join(data, "assay", "deep"))
	} else if home, err := os.UserHomeDir(); err == nil {
		return append(folders, filepath.Join(home, ".local", "share", "assay", "deep"))
	}
	return folders
}

func installed(name string) (string, error) {
	for _, folder := range DeepFolders() {
		if info, err := os.Stat(filepath.Join(folder, name)); err == nil && info.Mode().IsRegular() {
			return filepath.Abs(filepath.Join(folder, name))
		}
	}
	return "", fmt.Errorf("the deep profile is not installed: %s is not in %s; run `make deep` in assay's source folder", name, strings.Join(DeepFolders(), " or "))
}

// OpenTransformer starts the runtime on the model file at path, or on the installed one of that name if path is empty.
func OpenTransformer(path, name string) (_ *Transformer, err error) {
	if path == "" {
		if path, err = installed(name); err != nil {
			return nil, err
		}
	}
	f, err := modelfile.Open(path, nil, transformerKind)
	if err != nil {
		return nil, err
	}
	t := &Transformer{ID: f.ID(), cores: make(chan struct{}, runtime.GOMAXPROCS(0))}
	f.GetJSON("shape", &t.transformerShape)
	graph, vocabulary := f.Get("graph"), f.Get("vocabulary")
	if !f.Expect(t.Width > 1 && t.Width <= 4096 && t.MaxTokens > 2 && t.MaxTokens <= 512, "shape") {
		return nil, fmt.Errorf("%s: %w", path, f.Err())
	}
	if t.tokenizer, err = wordpiece.New(string(vocabulary)); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	t.session, err = newSession(graph, t.Width)
	return t, err
}

// Bits implements [Encoder].
func (t *Transformer) Bits() int { return bits.Len(uint(t.Width - 1)) }

// Encode implements [Encoder]. Texts of like length share a batch. Rounding to eight bits depends a little
// on the rest of the batch, so a caller that wants repeatable results gives one document a call.
func (t *Transformer) Encode(ctx context.Context, texts []string, use func(int, []linear.Feature)) error {
	tokens, order := make([][]wordpiece.Token, len(texts)), make([]int, len(texts))
	for i, text := range texts {
		tokens[i], order[i] = t.tokenizer.Tokenize(text, t.MaxTokens), i
	}
	slices.SortStableFunc(order, func(a, b int) int { return len(tokens[b]) - len(tokens[a]) })
	var using sync.Mutex
	group, running := errgroup.WithContext(ctx)
	for len(order) > 0 && running.Err() == nil {
		longest, size := len(tokens[order[0]]), 1
		for size < len(order) && (size+1)*longest <= batchTokens && len(tokens[order[size]]) >= longest*3/4 {
			size++
		}
		batch := order[:size]
		order = order[size:]
		t.cores <- struct{}{}
		group.Go(func() error {
			defer func() { <-t.cores }()
			return t.encodeBatch(tokens, batch, func(i int, vector []linear.Feature) {
				using.Lock()
				defer using.Unlock()
				use(i, vector)
			})
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return ctx.Err()
}

func (t *Transformer) encodeBatch(tokens [][]wordpiece.Token, batch []int, use func(int, []linear.Feature)) error {
	longest := len(tokens[batch[0]])
	ids, lengths := make([]int32, len(batch)*longest), make([]int32, len(batch))
	for row, i := range batch {
		lengths[row] = int32(len(tokens[i]))
		for column, token := range tokens[i] {
			ids[row*longest+column] = token.ID
		}
	}
	states := make([]float32, len(ids)*t.Width)
	if err := t.session(ids, lengths, states); err != nil {
		return err
	}
	vector := make([]linear.Feature, t.Width)
	for row, i := range batch {
		clear(vector)
		for state := range slices.Chunk(states[row*longest*t.Width:][:len(tokens[i])*t.Width], t.Width) {
			for j, value := range state {
				vector[j].Value += value
			}
		}
		squares := 1e-12
		for _, sum := range vector {
			squares += float64(sum.Value * sum.Value)
		}
		for j, scale := 0, float32(1/math.Sqrt(squares)); j < len(vector); j++ {
			vector[j] = linear.Feature{Index: uint32(j), Value: vector[j].Value * scale}
		}
		use(i, vector)
	}
	return nil
}
