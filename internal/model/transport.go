package model

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"net/http"
	"time"
)

// httpClient serves every SDK, so that all of them fail alike. It follows no redirect, which would take the key along.
var httpClient = &http.Client{Transport: transport{}}

type transport struct{}

// heardKey holds, in a request's context, the func to call whenever the server sends something.
type heardKey struct{}

func (transport) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode >= http.StatusMultipleChoices {
		defer response.Body.Close()
		body, _ := io.ReadAll(io.LimitReader(response.Body, 64<<10))
		return nil, &refusal{status: response.StatusCode, header: response.Header, body: string(body)}
	}
	if heard, ok := request.Context().Value(heardKey{}).(func()); ok {
		response.Body = watchedBody{response.Body, heard}
	}
	return response, nil
}

type watchedBody struct {
	io.ReadCloser
	heard func()
}

// Read ends a broken stream quietly, since Gemini's SDK would print the error. The missing finish marker still shows it.
func (b watchedBody) Read(buffer []byte) (int, error) {
	count, err := b.ReadCloser.Read(buffer)
	b.heard()
	if err != nil {
		err = io.EOF
	}
	return count, err
}

var (
	errBrokenOff = errors.New("the stream ended early")
	errStalled   = errors.New("the stream stalled")
)

const (
	retries     = 3
	longestWait = time.Minute
)

var firstBackoff = time.Second

// An attempt is one request. It says whether it may be repeated, which it mayn't once the person has seen some of its answer.
type attempt func(context.Context) (repeatable bool, err error)

// persist repeats an attempt while its failure is one that passes.
func (e endpoint) persist(ctx context.Context, waiting func(string), try attempt) error {
	for retry := 0; ; retry++ {
		repeatable, err := e.watch(ctx, try)
		if err == nil || !repeatable || retry == retries || ctx.Err() != nil || !passes(err) {
			return err
		}
		wait, state := firstBackoff<<retry+rand.N(firstBackoff/4), "is busy"
		if refused, ok := errors.AsType[*refusal](err); ok {
			if asked, ok := refused.wait(); ok {
				wait = asked
			}
			if refused.status == http.StatusTooManyRequests {
				state = "is limiting the rate of requests"
			}
		}
		if wait > longestWait {
			return err
		}
		if waiting != nil {
			waiting(fmt.Sprintf("%s %s. Trying again in %.0f s.", e.label, state, max(1, math.Round(wait.Seconds()))))
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// watch gives up on an attempt when the server has been silent for too long.
func (e endpoint) watch(ctx context.Context, try attempt) (bool, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	silence := time.AfterFunc(e.patience, func() { cancel(errStalled) })
	defer silence.Stop()
	repeatable, err := try(context.WithValue(ctx, heardKey{}, func() { silence.Reset(e.patience) }))
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return repeatable, err
}
