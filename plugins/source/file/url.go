package file

import (
	"context"
	"errors"
	"fmt"
	"mime"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"path"
	"strings"
	"syscall"
	"time"

	"github.com/assay-cti/assay/sdk"
)

const (
	connectTimeout  = 30 * time.Second
	downloadTimeout = 5 * time.Minute
	maxRedirects    = 10
)

func isURL(path string) bool {
	scheme, _, found := strings.Cut(path, "://")
	return found && !strings.ContainsAny(scheme, `/\`)
}

// fetch opens a URL that the user named. Nothing in a document is ever fetched.
func fetch(ctx context.Context, address string) (input, error) {
	target, err := url.Parse(address)
	if err != nil || target.Scheme != "http" && target.Scheme != "https" {
		return input{name: address[strings.LastIndexByte(address, '@')+1:]}, errors.New("only http and https URLs are fetched, and never a defanged one")
	}
	request := (&http.Request{URL: target, Header: http.Header{"User-Agent": {"assay/" + sdk.Version}}}).WithContext(ctx)
	public := *target
	public.User, public.Fragment = nil, ""
	opened := input{name: public.String(), id: public.String(), url: public.String()}

	response, err := newClient(target.Hostname()).Do(request)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return opened, failed.Err
	}
	if response.StatusCode != http.StatusOK {
		_ = response.Body.Close()
		return opened, fmt.Errorf("the server answered %s", response.Status)
	}
	opened.ReadCloser, opened.size = response.Body, max(response.ContentLength, 0)
	opened.mediaType, opened.fileName = response.Header.Get("Content-Type"), strings.Trim(path.Base(response.Request.URL.Path), "/.")
	if _, parameters, _ := mime.ParseMediaType(response.Header.Get("Content-Disposition")); parameters["filename"] != "" {
		opened.fileName = path.Base(parameters["filename"])
	}
	return opened, nil
}

// newClient returns a client that lets a redirect reach the user's own network only at the host that they named.
func newClient(namedHost string) *http.Client {
	redirectedTo := ""
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.ResponseHeaderTimeout, transport.DisableKeepAlives = connectTimeout, true
	transport.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
		dialer := net.Dialer{Timeout: connectTimeout}
		if host, _, _ := net.SplitHostPort(address); host == redirectedTo { // and not a proxy
			dialer.Control = func(_, resolved string, _ syscall.RawConn) error { return refuseInternal(resolved) }
		}
		return dialer.DialContext(ctx, network, address)
	}
	return &http.Client{Transport: transport, Timeout: downloadTimeout, CheckRedirect: func(next *http.Request, via []*http.Request) error {
		if len(via) >= maxRedirects {
			return fmt.Errorf("it redirects more than %d times", maxRedirects)
		}
		if next.URL.Hostname() == namedHost {
			return nil
		}
		redirectedTo = next.URL.Hostname()
		return refuseInternal(net.JoinHostPort(redirectedTo, "0")) // a proxy would connect without the check above
	}}
}

// refuseInternal checks an address with a port. A name passes, to be checked once it is resolved.
func refuseInternal(hostAndPort string) error {
	parsed, _ := netip.ParseAddrPort(hostAndPort)
	address := parsed.Addr().Unmap()
	if address.IsValid() && (!address.IsGlobalUnicast() || address.IsPrivate() || netip.MustParsePrefix("100.64.0.0/10").Contains(address)) {
		return fmt.Errorf("it redirects to the internal address %s", address)
	}
	return nil
}
