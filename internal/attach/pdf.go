package attach

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image/jpeg"
	"io"
	"runtime"
	"strings"
	"time"

	"github.com/klippa-app/go-pdfium"
	pdfiumErrors "github.com/klippa-app/go-pdfium/errors"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/webassembly"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"

	"github.com/tabwarden/tabwarden/internal/fault"
)

const (
	pdfType    = "application/pdf"
	largestPDF = 32 << 20
	// pdfMemory is 512 MiB, in WebAssembly's pages.
	pdfMemory    = 8192
	pdfLimit     = 20 * time.Second
	scannedPages = 5
)

var (
	errNotPDF      = fault.New(fault.BadInput, "the file is not a PDF.")
	errPDFTooLarge = fault.New(fault.TooLarge, "a PDF may be 32 MiB at most.")
	// reading lets one PDF have the sandbox's memory at a time.
	reading = make(chan struct{}, 1)
)

// readPDF returns a PDF's text or, if it is a scan, pictures of its first pages. The reader runs as WebAssembly, with
// no files and no network.
func readPDF(ctx context.Context, file []byte, cacheFolder string) (string, [][]byte, error) {
	if len(file) > largestPDF {
		return "", nil, errPDFTooLarge
	}
	if !bytes.Contains(file[:min(len(file), 1024)], []byte("%PDF-")) {
		return "", nil, errNotPDF
	}
	select {
	case reading <- struct{}{}:
		defer func() { <-reading }()
	case <-ctx.Done():
		return "", nil, context.Cause(ctx)
	}
	ctx, kill := context.WithCancelCause(experimental.WithCompilationWorkers(ctx, runtime.NumCPU()))
	defer kill(nil)
	cache, err := wazero.NewCompilationCacheWithDir(cacheFolder)
	if err != nil {
		return "", nil, err
	}
	defer func() { _ = cache.Close(context.Background()) }()
	sandbox, err := webassembly.Init(webassembly.Config{
		Context: ctx, MaxTotal: 1, FSConfig: wazero.NewFSConfig(), Stdout: io.Discard, Stderr: io.Discard,
		RuntimeConfig: wazero.NewRuntimeConfig().WithCoreFeatures(api.CoreFeaturesV2 | experimental.CoreFeaturesExceptionHandling).
			WithMemoryLimitPages(pdfMemory).WithCloseOnContextDone(true).WithCompilationCache(cache),
	})
	if err != nil {
		return "", nil, err
	}
	defer func() { _ = sandbox.Close() }()
	// The time for compiling the reader, which is done once, isn't the file's.
	defer time.AfterFunc(pdfLimit, func() { kill(fault.New(fault.TooLarge, "the PDF took over %s to read.", pdfLimit)) }).Stop()
	reader, err := sandbox.GetInstanceWithContext(ctx)
	if err != nil {
		return "", nil, err
	}
	text, images, err := contentOfPDF(reader, file)
	switch {
	case ctx.Err() != nil:
		err = context.Cause(ctx)
	case errors.Is(err, pdfiumErrors.ErrPassword):
		err = fault.New(fault.BadInput, "the PDF needs a password. Save a copy without one, and attach that.")
	case err != nil:
		err = fault.New(fault.BadInput, "the PDF is damaged, or needs over 512 MiB to read.")
	}
	return text, images, err
}

func contentOfPDF(reader pdfium.Pdfium, file []byte) (string, [][]byte, error) {
	opened, err := reader.OpenDocument(&requests.OpenDocument{File: &file})
	if err != nil {
		return "", nil, err
	}
	counted, err := reader.FPDF_GetPageCount(&requests.FPDF_GetPageCount{Document: opened.Document})
	if err != nil {
		return "", nil, err
	}
	var text strings.Builder
	pages, hasText := counted.PageCount, false
	for index := 0; index < pages && text.Len() <= longestText; index++ {
		found, err := reader.GetPageText(&requests.GetPageText{Page: pageOf(opened.Document, index)})
		if err != nil {
			return "", nil, err
		}
		words := strings.TrimSpace(strings.ReplaceAll(found.Text, "\r\n", "\n"))
		hasText = hasText || words != ""
		fmt.Fprintf(&text, "[Page %d of %d]\n%s\n\n", index+1, pages, words)
	}
	if hasText {
		return strings.TrimSpace(text.String()), nil, nil
	}
	images := make([][]byte, min(pages, scannedPages))
	for index := range images {
		drawn, err := reader.RenderPageInPixels(&requests.RenderPageInPixels{Page: pageOf(opened.Document, index), Width: 1240, Height: 1240})
		if err != nil {
			return "", nil, err
		}
		var encoded bytes.Buffer
		_ = jpeg.Encode(&encoded, drawn.Result.RenderedImage, nil)
		drawn.Cleanup()
		images[index] = encoded.Bytes()
	}
	return fmt.Sprintf("The PDF has no text. The pictures are the first %d of its %d pages.", len(images), pages), images, nil
}

func pageOf(document references.FPDF_DOCUMENT, index int) requests.Page {
	return requests.Page{ByIndex: &requests.PageByIndex{Document: document, Index: index}}
}
