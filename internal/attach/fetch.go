package attach

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"path"
	"syscall"
	"time"

	"github.com/tabwarden/tabwarden/internal/fault"
	"github.com/tabwarden/tabwarden/internal/origin"
	"github.com/tabwarden/tabwarden/internal/transcript"
)

const fetchLimit = 60 * time.Second

// linkedPDF fetches a PDF as a stranger would, and reads it.
func (g Getter) linkedPDF(ctx context.Context, link string) (got transcript.Attachment, err error) {
	address, err := url.Parse(link)
	if site, _ := origin.Of(link); err != nil || !site.IsWeb() {
		return got, fault.New(fault.BadInput, "only a PDF at an http or https address is fetched. Save the file and attach that.")
	}
	file, err := g.fetch(ctx, link)
	if err != nil {
		if _, isOurs := errors.AsType[*fault.Error](err); !isOurs {
			err = fault.New(fault.NavigationFailed, "the PDF couldn't be fetched (%v). Save it and attach the file.", cmp.Or(errors.Unwrap(err), err))
		}
		return got, err
	}
	got = transcript.Attachment{Kind: pdf, URL: link, Title: path.Base(address.Path)}
	if got.Text, got.Images, err = readPDF(ctx, file, g.Cache); errors.Is(err, errNotPDF) {
		err = fault.New(fault.BadInput, "the address gave no PDF. It is fetched without your cookies, so if it needs a sign-in, save it and attach the file.")
	}
	return got, err
}

func (g Getter) fetch(ctx context.Context, link string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, link, nil)
	if err != nil {
		return nil, err
	}
	client := http.Client{Timeout: fetchLimit, Transport: judged{g, link}}
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fault.New(fault.NavigationFailed, "the server answered %d for the PDF. It is fetched without your cookies, so if it needs a sign-in, save it and attach the file.", response.StatusCode)
	}
	if response.ContentLength > largestPDF {
		return nil, errPDFTooLarge
	}
	return io.ReadAll(io.LimitReader(response.Body, largestPDF+1))
}

// judged sends each request of a fetch, redirects too, straight to an address that the policy has passed.
type judged struct {
	Getter
	first string
}

func (j judged) RoundTrip(request *http.Request) (*http.Response, error) {
	// Neither credentials in the address nor where a redirect came from go with it.
	request = request.Clone(request.Context())
	request.Header = http.Header{"Accept": {pdfType + ", */*"}, "User-Agent": {"tabwarden"}}
	link := request.URL.String()
	if err := j.Consent.MayFetch(j.first, link, netip.Addr{}); err != nil {
		return nil, err
	}
	// What is judged is the very address that the socket connects to, so a name can't resolve to another afterwards.
	dialer := net.Dialer{Control: func(_, address string, _ syscall.RawConn) error {
		dialled, err := netip.ParseAddrPort(address)
		return cmp.Or(err, j.Consent.MayFetch(j.first, link, dialled.Addr()))
	}}
	return (&http.Transport{DialContext: dialer.DialContext, DisableKeepAlives: true}).RoundTrip(request)
}
