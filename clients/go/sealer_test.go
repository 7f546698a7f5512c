package selvage

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

type fakeSigner struct {
	*httptest.Server
	calls int32
}

func (f *fakeSigner) asked() int32 { return atomic.LoadInt32(&f.calls) }

func serve(t *testing.T, handler http.HandlerFunc) *fakeSigner {
	signer := &fakeSigner{}
	signer.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		atomic.AddInt32(&signer.calls, 1)
		handler(w, r)
	}))
	t.Cleanup(signer.Close)
	return signer
}

func answers(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		io.WriteString(w, body)
	}
}

func gives(proposal []byte) http.HandlerFunc {
	return answers(200, fmt.Sprintf(`{"proposal": %q}`, base64.StdEncoding.EncodeToString(proposal)))
}

func silent(_ http.ResponseWriter, r *http.Request) {
	io.Copy(io.Discard, r.Body) // only then does the server notice a hang-up
	<-r.Context().Done()
}

func hangsUp(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }

func sealerOf(t *testing.T, config Config, signers ...*fakeSigner) *Sealer {
	for _, signer := range signers {
		config.Signers = append(config.Signers, signer.URL)
	}
	config.Token, config.Key = "\uFEFFslvt_secret\r\n", "a/b"
	sealer, err := NewSealer(config)
	if err != nil {
		t.Fatal(err)
	}
	return sealer
}

func expectSeal(t *testing.T, sealer *Sealer, want []byte) {
	t.Helper()
	if got, err := sealer.Seal(context.Background(), original); err != nil || !bytes.Equal(got, want) {
		t.Fatalf("got %q, %v", got, err)
	}
}

func expectError(t *testing.T, sealer *Sealer, proposal []byte, code, text string) {
	t.Helper()
	_, err := sealer.Seal(context.Background(), proposal)
	var got *SignerError
	if !errors.As(err, &got) || got.Code != code || !strings.Contains(got.Message, text) ||
		Retryable(err) != (code == "signer_unavailable") {
		t.Fatalf("got %#v, want %s and %q", err, code, text)
	}
}

func TestSendsTheKeyTheTokenAndTheMode(t *testing.T) {
	signer := serve(t, func(w http.ResponseWriter, r *http.Request) {
		var body struct {
			Proposal []byte
			Mode     Mode
		}
		json.NewDecoder(r.Body).Decode(&body)
		if r.RequestURI != "/behind/v1/seal/a%2Fb" || r.Header.Get("Authorization") != "Bearer slvt_secret" ||
			body.Mode != Rollup || !bytes.Equal(body.Proposal, original) {
			t.Errorf("got %s, %v, %v", r.RequestURI, r.Header, body)
		}
		gives(sealedRollup)(w, r)
	})
	address := strings.Replace(signer.URL, "http://127.0.0.1", "localhost", 1) + "/behind/"
	expectSeal(t, sealerOf(t, Config{Signers: []string{address}, Mode: Rollup}), sealedRollup)
}

func TestFailsOverAndStaysWithTheSignerThatWorks(t *testing.T) {
	for name, handler := range map[string]http.HandlerFunc{
		"overloaded": answers(503, `{"code": "overloaded"}`),
		"a proxy":    answers(502, "<html>"),
		"throttled":  answers(429, ""),
		"silent":     silent,
		"hangs up":   hangsUp,
	} {
		t.Run(name, func(t *testing.T) {
			bad, good := serve(t, handler), serve(t, gives(sealedInline))
			sealer := sealerOf(t, Config{Timeout: time.Second}, bad, good)
			expectSeal(t, sealer, sealedInline)
			expectSeal(t, sealer, sealedInline)
			if bad.asked() != 1 || good.asked() != 2 {
				t.Errorf("asked %d and %d times", bad.asked(), good.asked())
			}
		})
	}
}

func TestARefusalOrABadAnswerIsFinal(t *testing.T) {
	next := serve(t, gives(sealedInline))
	for _, test := range []struct {
		handler    http.HandlerFunc
		code, text string
	}{
		{answers(403, `{"code": "not_enrolled", "errors": ["no"], "hint": "enrol"}`), "not_enrolled", "no; enrol"},
		{answers(404, "<html>"), "invalid_answer", "answered 404"},
		{answers(200, `{"proposal": "!"}`), "invalid_answer", "neither a seal nor a refusal"},
		{answers(200, strings.Repeat(" ", 1<<20)), "invalid_answer", "too long"},
		{gives(original), "invalid_answer", "no seal"},
		{http.RedirectHandler(next.URL, 307).ServeHTTP, "invalid_answer", "answered 307"},
	} {
		expectError(t, sealerOf(t, Config{}, serve(t, test.handler), next), original, test.code, test.text)
	}
	expectError(t, sealerOf(t, Config{}, next), make([]byte, 24<<20), "body_too_large", "24 MiB")
	if next.asked() != 0 {
		t.Error("the next signer was asked")
	}
}

func TestNamesEachSignerWhenNoneIsAvailable(t *testing.T) {
	full, gone := serve(t, answers(503, `{"errors": ["disk full"]}`)), serve(t, silent)
	gone.Close()
	text := full.URL + ": answered 503 disk full; " + gone.URL + ": dial tcp"
	expectError(t, sealerOf(t, Config{}, full, gone), original, "signer_unavailable", text)
}

func TestRepeatsARequestWhoseConnectionDiedInThePool(t *testing.T) {
	var calls int32
	sealer := sealerOf(t, Config{}, serve(t, func(w http.ResponseWriter, r *http.Request) {
		if atomic.AddInt32(&calls, 1) == 2 {
			hangsUp(w, r)
		}
		gives(sealedInline)(w, r)
	}))
	expectSeal(t, sealer, sealedInline)
	expectSeal(t, sealer, sealedInline)
}

func TestAShortDeadlineEndsTheCallAndTheNextOneMovesOn(t *testing.T) {
	stuck := serve(t, silent)
	sealer := sealerOf(t, Config{Timeout: time.Minute}, stuck, serve(t, gives(sealedInline)))
	ctx, cancel := context.WithTimeout(context.Background(), 50*time.Millisecond)
	defer cancel()
	if _, err := sealer.Seal(ctx, original); !errors.Is(err, context.DeadlineExceeded) {
		t.Fatalf("got %v", err)
	}
	expectSeal(t, sealer, sealedInline)
	if stuck.asked() > 1 {
		t.Error("the silent signer was asked again")
	}
}

// sealAtOnce gives the error of each of so many concurrent calls.
func sealAtOnce(sealer *Sealer, calls int) []error {
	errs := make([]error, calls)
	var all sync.WaitGroup
	for i := range errs {
		all.Add(1)
		go func(err *error) {
			defer all.Done()
			_, *err = sealer.Seal(context.Background(), original)
		}(&errs[i])
	}
	all.Wait()
	return errs
}

func TestACrowdOfCallsTakesTurnsAndAllAreSealed(t *testing.T) {
	var inside, arrived int32
	full := make(chan struct{})
	signer := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if atomic.AddInt32(&inside, 1) > 64 {
			t.Error("more than 64 calls at once")
		}
		if atomic.AddInt32(&arrived, 1) == 64 {
			time.Sleep(50 * time.Millisecond) // for a 65th to arrive, if it could
			close(full)
		}
		<-full
		atomic.AddInt32(&inside, -1)
		gives(sealedInline)(w, r)
	})
	for _, err := range sealAtOnce(sealerOf(t, Config{Timeout: time.Minute}, signer), 640) {
		if err != nil {
			t.Fatal(err)
		}
	}
}

func TestACallThatWaitedOutTheSilenceFailsWithoutAsking(t *testing.T) {
	sealer := sealerOf(t, Config{Timeout: time.Millisecond, Concurrency: 1}, serve(t, silent))
	sealer.places <- struct{}{}
	ctx := waitWatcher{context.Background(), func() {
		time.Sleep(sealer.timeout)
		<-sealer.places
	}}
	_, err := sealer.Seal(ctx, original)
	if !Retryable(err) || !strings.Contains(err.Error(), "waited its turn") || len(sealer.places) != 0 {
		t.Fatalf("got %v, with %d places taken", err, len(sealer.places))
	}
}

func TestAWaitingCallEndsWithItsContext(t *testing.T) {
	sealer := sealerOf(t, Config{Concurrency: 1}, serve(t, gives(sealedInline)))
	sealer.places <- struct{}{}
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	if _, err := sealer.Seal(waitWatcher{ctx, cancel}, original); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	<-sealer.places
	expectSeal(t, sealer, sealedInline)
}

// A waitWatcher calls waits when a call starts to wait on it.
type waitWatcher struct {
	context.Context
	waits func()
}

func (w waitWatcher) Done() <-chan struct{} {
	w.waits()
	return w.Context.Done()
}

func TestChecksItsConfiguration(t *testing.T) {
	signer := func(address string) func(*Config) {
		return func(c *Config) { c.Signers = append(c.Signers, address) }
	}
	for i, test := range []struct {
		change func(*Config)
		want   string
	}{
		{signer("http://signer.example:7800"), "clear text"},
		{signer("192.0.2.1:7800"), "clear text"},
		{signer("http://127.0.0.1.example"), "clear text"},
		{signer("https://user:secret@signer.example"), "a signer is"},
		{signer("ftp://127.0.0.1"), "a signer is"},
		{signer(""), "a signer is"},
		{func(c *Config) { c.Signers = nil }, "no signer"},
		{func(c *Config) { c.Token = "secret\nmore" }, "token"},
		{func(c *Config) { c.Key = "" }, "no key"},
		{func(c *Config) { c.Mode = "fast" }, "mode"},
		{func(c *Config) { c.Timeout = -1 }, "timeout"},
		{func(c *Config) { c.Concurrency = -1 }, "concurrency"},
	} {
		config := Config{Signers: []string{"[::1]:7800", "https://signer.example"}, Token: "t", Key: "k"}
		test.change(&config)
		_, err := NewSealer(config)
		if err == nil || !strings.Contains(err.Error(), test.want) || strings.Contains(err.Error(), "secret") {
			t.Errorf("case %d: got %v, want %s", i, err, test.want)
		}
	}
}
