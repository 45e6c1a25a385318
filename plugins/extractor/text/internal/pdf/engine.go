package pdf

import (
	"io"
	"log"
	"os"
	"path/filepath"
	"runtime"
	"sync"

	"github.com/klippa-app/go-pdfium"
	"github.com/klippa-app/go-pdfium/webassembly"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
)

// maxEngineBytes caps the memory of the engine for one document.
const maxEngineBytes = 1 << 30

// engine is PDFium as WebAssembly. It starts with the first PDF, and each document gets a fresh instance.
var engine = sync.OnceValues(func() (pdfium.Pool, error) {
	const wasmPageBytes = 64 << 10
	config := wazero.NewRuntimeConfig().
		WithCoreFeatures(api.CoreFeaturesV2 | experimental.CoreFeaturesExceptionHandling).
		WithMemoryLimitPages(maxEngineBytes / wasmPageBytes).
		WithDebugInfoEnabled(false)
	start := func(config wazero.RuntimeConfig) (pdfium.Pool, error) {
		return webassembly.Init(webassembly.Config{
			MaxTotal: runtime.GOMAXPROCS(0), RuntimeConfig: config, Stdout: io.Discard, Stderr: io.Discard,
			FSConfig: wazero.NewFSConfig(), // left out, the engine would see the whole file system
		})
	}
	folder, cache, err := compilationCache()
	if err != nil {
		log.Printf("the PDF engine is compiled again in every run, because it cannot be cached: %v", err)
		return start(config)
	}
	pool, err := start(config.WithCompilationCache(cache))
	if err != nil {
		_ = os.RemoveAll(folder) // a damaged cache must not stop this run or the next
		return start(config)
	}
	return pool, nil
})

// compilationCache keeps the engine's machine code, which takes seconds to make, for this user alone.
func compilationCache() (string, wazero.CompilationCache, error) {
	base, err := os.UserCacheDir()
	if err != nil {
		return "", nil, err
	}
	folder := filepath.Join(base, "assay", "pdf-engine")
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return "", nil, err
	}
	cache, err := wazero.NewCompilationCacheWithDir(folder)
	return folder, cache, err
}
