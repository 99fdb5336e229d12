package cdp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"syscall"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/remote"

	"github.com/tabwarden/tabwarden/internal/fault"
)

// ErrDeclined means that the person turned down Chrome's prompt.
var ErrDeclined = fault.New(fault.BrowserGone, "Chrome refused the connection, as it does when its prompt to allow remote debugging is cancelled. A call after a minute asks again.")

// dial connects to a running browser's debugging endpoint.
func dial(ctx context.Context, endpoint string, mayPrompt bool) (chromedp.Transport, error) {
	given, err := url.Parse(endpoint)
	if err != nil {
		return nil, err
	}
	if !mayPrompt {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, answerTimeout)
		defer cancel()
	}
	transport, err := dialExactly(ctx, *given)
	if err == nil {
		return transport, nil
	}
	// chromedp gives the status in words only.
	if mayPrompt && strings.Contains(err.Error(), "403 ") {
		return nil, ErrDeclined
	}
	// Chrome turns down a Host header that is neither localhost nor an address.
	if isPlain := given.Scheme == "http" || given.Scheme == "ws"; isPlain && net.ParseIP(given.Hostname()) == nil {
		addresses, _ := net.DefaultResolver.LookupHost(ctx, given.Hostname())
		for _, address := range addresses {
			byAddress := *given
			byAddress.Host = net.JoinHostPort(address, given.Port())
			if transport, err := dialExactly(ctx, byAddress); err == nil {
				return transport, nil
			}
		}
	}
	return nil, dialFailure(given, err)
}

func dialExactly(ctx context.Context, endpoint url.URL) (chromedp.Transport, error) {
	if strings.HasPrefix(endpoint.Scheme, "http") {
		path, err := socketPath(ctx, endpoint)
		if err != nil {
			return nil, err
		}
		// Chrome's own idea of its host and port is wrong behind a port mapping, so only the path is taken.
		endpoint.Scheme, endpoint.Path = strings.Replace(endpoint.Scheme, "http", "ws", 1), path
	}
	return remote.DialContext(ctx, endpoint.String())
}

func socketPath(ctx context.Context, endpoint url.URL) (string, error) {
	endpoint.Path = strings.TrimSuffix(strings.TrimSuffix(endpoint.Path, "/"), "/json/version") + "/json/version"
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, endpoint.String(), nil)
	if err != nil {
		return "", err
	}
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	var version struct{ WebSocketDebuggerURL string }
	_ = json.NewDecoder(io.LimitReader(response.Body, 1<<16)).Decode(&version)
	socket, err := url.Parse(version.WebSocketDebuggerURL)
	if err != nil || socket.Host == "" {
		return "", fmt.Errorf("/json/version answered %q, and not as a debugging port does", response.Status)
	}
	return socket.Path, nil
}

func dialFailure(endpoint *url.URL, err error) error {
	remedy := "Check that this is Chrome's debugging port, and that a ws:// address is from the Chrome now running."
	if _, isLookup := errors.AsType[*net.DNSError](err); isLookup {
		remedy = "Check the host name."
	} else if errors.Is(err, syscall.ECONNREFUSED) {
		remedy = fmt.Sprintf("Nothing listens there. Start Chrome with --remote-debugging-port=%s and a --user-data-dir of its own "+
			"(it ignores the port on its default profile), or leave out --attach.", endpoint.Port())
	}
	// The rest of the address may hold a provider's token.
	return fault.New(fault.BrowserGone, "can't attach to %s://%s (%v). %s", endpoint.Scheme, endpoint.Host, err, remedy)
}
