//go:build cgo

package encoder

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"sync"

	ort "github.com/yalue/onnxruntime_go"
)

var startRuntime = sync.OnceValue(func() error {
	name := map[string]string{"darwin": "libonnxruntime.dylib", "windows": "onnxruntime.dll"}[runtime.GOOS]
	if name == "" {
		name = "libonnxruntime.so"
	}
	library, err := installed(name)
	if err != nil {
		return err
	}
	// The pinned release has no telemetry on Linux. Later ones do, and read this when they load.
	if err := os.Setenv("ORT_DISABLE_TELEMETRY", "1"); err != nil {
		return err
	}
	ort.SetSharedLibraryPath(library)
	if err := ort.InitializeEnvironment(ort.WithLogLevelError()); err != nil {
		return fmt.Errorf("%s does not start as ONNX Runtime 1.24 or later; run `make deep` again: %w", library, err)
	}
	return ort.DisableTelemetry()
})

func newSession(graph []byte, width int) (session, error) {
	if err := startRuntime(); err != nil {
		return nil, err
	}
	options, err := ort.NewSessionOptions()
	if err != nil {
		return nil, err
	}
	defer options.Destroy() //nolint:errcheck // it fails only when called twice
	// Batches differ in shape, so a memory plan for each shape would only pile up.
	if err := errors.Join(options.SetIntraOpNumThreads(1), options.SetInterOpNumThreads(1), options.SetMemPattern(false)); err != nil {
		return nil, err
	}
	loaded, err := ort.NewDynamicAdvancedSessionWithONNXData(graph, []string{"ids", "lengths"}, []string{"states"}, options)
	if err != nil {
		return nil, fmt.Errorf("ONNX Runtime cannot load the encoder: %w", err)
	}
	return func(ids, lengths []int32, states []float32) (err error) {
		rows, columns := int64(len(lengths)), int64(len(ids)/len(lengths))
		var values []ort.Value
		keep := func(value ort.Value, failure error) {
			if err = errors.Join(err, failure); failure == nil {
				values = append(values, value)
			}
		}
		keep(ort.NewTensor(ort.NewShape(rows, columns), ids))
		keep(ort.NewTensor(ort.NewShape(rows), lengths))
		if keep(ort.NewTensor(ort.NewShape(rows, columns, int64(width)), states)); err == nil {
			err = loaded.Run(values[:2], values[2:])
		}
		for _, value := range values {
			err = errors.Join(err, value.Destroy())
		}
		return err
	}, nil
}
