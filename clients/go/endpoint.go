package selvage

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"
)

const (
	idleTimeout        = 30 * time.Second // half of what a signer allows
	maxIdleConnections = 256
)

// An endpoint is one signer's address and the connections to it. It uses a bare transport, not an
// http.Client, so it follows no redirect and takes no proxy from the environment.
type endpoint struct {
	address   string
	url       string
	token     string
	transport *http.Transport
}

func newEndpoint(address, path, token string, config *tls.Config) (*endpoint, error) {
	transport := &http.Transport{
		TLSClientConfig:     config.Clone(),
		IdleConnTimeout:     idleTimeout,
		MaxIdleConnsPerHost: maxIdleConnections,
		DisableCompression:  true,
	}
	if socket := strings.TrimPrefix(address, "unix:"); socket != address && socket != "" {
		transport.DialContext = func(ctx context.Context, _, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, "unix", socket)
		}
		return &endpoint{address, "http://localhost" + path, token, transport}, nil
	}
	base, err := baseURL(address)
	if err != nil {
		return nil, err
	}
	return &endpoint{address, base + path, token, transport}, nil
}

func baseURL(address string) (string, error) {
	if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	u, err := url.Parse(address)
	if err != nil || (u.Scheme != "http" && u.Scheme != "https") || u.Hostname() == "" ||
		strings.ContainsAny(address, "?#") || u.User != nil {
		// The address stays out of this message, as it may hold a password.
		return "", errors.New("a signer is http://HOST:PORT, https://HOST:PORT or unix:PATH")
	}
	if u.Scheme == "http" {
		if strings.EqualFold(u.Hostname(), "localhost") {
			// So that no resolver chooses where the token goes.
			u.Host = strings.TrimSuffix("127.0.0.1:"+u.Port(), ":")
		}
		if !net.ParseIP(u.Hostname()).IsLoopback() {
			return "", fmt.Errorf("the token would go to %s in clear text; use https://", u.Hostname())
		}
	}
	return strings.TrimRight(u.String(), "/"), nil
}

func (e *endpoint) post(ctx context.Context, body []byte, maxAnswerBytes int) (answer, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, e.url, bytes.NewReader(body))
	if err != nil {
		return answer{}, err
	}
	request.Header.Set("Authorization", "Bearer "+e.token)
	request.Header.Set("Content-Type", "application/json")
	// This is not sent. It lets net/http repeat the request when a pooled connection has died
	// unseen, and sealing twice does no harm.
	request.Header["Idempotency-Key"] = nil

	response, err := e.transport.RoundTrip(request)
	if err != nil {
		return answer{}, err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(io.LimitReader(response.Body, int64(maxAnswerBytes)+1))
	return answer{status: response.StatusCode, body: text, tooLong: len(text) > maxAnswerBytes}, err
}
