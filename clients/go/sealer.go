// Package selvage adds post-quantum seals to Hyperledger Fabric proposals, by asking a Selvage
// signer. It works on the bytes that the Fabric Gateway SDK exports and imports, and so depends on
// nothing but the standard library.
package selvage

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"sync/atomic"
	"time"
)

// Mode says where a seal's signature goes. The zero value leaves it to the key's own setting.
type Mode string

// The modes that a signer knows.
const (
	Inline Mode = "inline"
	Rollup Mode = "rollup"
	Auto   Mode = "auto"
)

// Config says which key seals, and where it is.
type Config struct {
	// Signers hold the key: "https://HOST:PORT", "unix:PATH", or "http://" on loopback.
	Signers []string
	// Token needs the operation "seal". White space around it is dropped.
	Token string
	// Key is the key's name in the signer.
	Key string
	// Mode is optional.
	Mode Mode
	// Timeout is how long each signer has, from connecting to the last byte. Zero means 5 s.
	Timeout time.Duration
	// TLS is for "https://" signers. Nil means the system's roots.
	TLS *tls.Config
	// Concurrency is how many calls are at the signers at once. The others wait their turn. Zero
	// means 64.
	Concurrency int
}

const (
	defaultTimeout     = 5 * time.Second
	defaultConcurrency = 64       // a signer takes 1,024 connections, from all its clients
	maxBodyBytes       = 32 << 20 // the signer's limit
	maxGrowthBytes     = 64 << 10 // the largest seal is under 8 KiB in base64
)

var oneWord = regexp.MustCompile(`^[!-~]+$`)

func (c Config) check() error {
	switch {
	case len(c.Signers) == 0:
		return errors.New("no signer is given")
	case !oneWord.MatchString(c.Token):
		return errors.New("the token must be one word of ASCII")
	case c.Key == "":
		return errors.New("no key is given")
	case c.Mode != "" && c.Mode != Inline && c.Mode != Rollup && c.Mode != Auto:
		return fmt.Errorf("the mode is inline, rollup or auto, not %q", c.Mode)
	case c.Timeout < 0:
		return errors.New("the timeout is negative")
	case c.Concurrency < 0:
		return errors.New("the concurrency is negative")
	}
	return nil
}

// A Sealer gets seals by one key. It pools connections and is safe for concurrent use, so make one
// and share it.
type Sealer struct {
	signers []*endpoint
	mode    Mode
	timeout time.Duration
	// The signer that last gave a seal is asked first, so a dead one does not delay every call.
	first uint32
	// Holds a value for each call that is at the signers.
	places chan struct{}
	// The time.Time at which a signer last gave a seal or a refusal.
	answeredAt atomic.Value
}

// NewSealer checks the configuration. It connects to nothing.
func NewSealer(config Config) (*Sealer, error) {
	config.Token = strings.TrimSpace(strings.TrimPrefix(config.Token, "\uFEFF"))
	if err := config.check(); err != nil {
		return nil, fmt.Errorf("selvage: %w", err)
	}
	sealer := &Sealer{mode: config.Mode, timeout: config.Timeout}
	if sealer.timeout == 0 {
		sealer.timeout = defaultTimeout
	}
	if config.Concurrency == 0 {
		config.Concurrency = defaultConcurrency
	}
	sealer.places = make(chan struct{}, config.Concurrency)
	path := "/v1/seal/" + url.PathEscape(config.Key)
	for _, address := range config.Signers {
		signer, err := newEndpoint(strings.TrimSpace(address), path, config.Token, config.TLS)
		if err != nil {
			return nil, fmt.Errorf("selvage: %w", err)
		}
		sealer.signers = append(sealer.signers, signer)
	}
	return sealer, nil
}

// Seal turns the bytes of an unsigned proposal, from the SDK's Proposal.Bytes, into the same
// proposal with a seal, for its Gateway.NewProposal. It fails with a *SignerError, or with the
// context's error.
func (s *Sealer) Seal(ctx context.Context, proposal []byte) ([]byte, error) {
	body, err := json.Marshal(struct {
		Proposal []byte `json:"proposal"`
		Mode     Mode   `json:"mode,omitempty"`
	}{proposal, s.mode})
	if err != nil {
		return nil, err
	}
	if len(body) > maxBodyBytes {
		message := fmt.Sprintf("the proposal is %d bytes; a signer takes under 24 MiB", len(proposal))
		return nil, &SignerError{Code: "body_too_large", Message: message}
	}
	if err := s.takePlace(ctx); err != nil {
		return nil, err
	}
	defer func() { <-s.places }()

	var failures []string
	first := int(atomic.LoadUint32(&s.first))
	for i := range s.signers {
		index := (first + i) % len(s.signers)
		sealed, err := s.ask(ctx, s.signers[index], proposal, body)
		var final *SignerError
		switch {
		case err == nil:
			atomic.StoreUint32(&s.first, uint32(index))
			s.answeredAt.Store(time.Now())
			return sealed, nil
		case errors.As(err, &final):
			s.answeredAt.Store(time.Now())
			return nil, final
		case ctx.Err() != nil:
			// Or a caller whose deadline is shorter than the timeout never gets past a silent one.
			atomic.CompareAndSwapUint32(&s.first, uint32(first), uint32((index+1)%len(s.signers)))
			return nil, ctx.Err()
		}
		failures = append(failures, fmt.Sprintf("%s: %v", s.signers[index].address, err))
	}
	message := "no signer is available: " + strings.Join(failures, "; ")
	return nil, &SignerError{Code: "signer_unavailable", Retryable: true, Message: message}
}

// takePlace fails if no signer answered while the call waited for as long as it would have taken to
// ask them all. Otherwise each call in a long queue would wait out the silent signers in its turn.
func (s *Sealer) takePlace(ctx context.Context) error {
	select {
	case s.places <- struct{}{}:
		return nil
	default:
	}
	silentSince := time.Now()
	select {
	case s.places <- struct{}{}:
	case <-ctx.Done():
		return ctx.Err()
	}
	if answered, ok := s.answeredAt.Load().(time.Time); ok && answered.After(silentSince) {
		silentSince = answered
	}
	if time.Since(silentSince)/time.Duration(len(s.signers)) < s.timeout {
		return nil
	}
	<-s.places
	message := "no signer is available: none answered while this call waited its turn"
	return &SignerError{Code: "signer_unavailable", Retryable: true, Message: message}
}

// A *SignerError from ask is final. Any other error means that this signer is unavailable.
func (s *Sealer) ask(ctx context.Context, signer *endpoint, proposal, body []byte) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, s.timeout)
	defer cancel()
	answer, err := signer.post(ctx, body, len(body)+maxGrowthBytes)
	if err != nil && ctx.Err() != nil {
		return nil, fmt.Errorf("no answer in %v", s.timeout)
	}
	if err != nil {
		return nil, err
	}
	sealed, err := answer.proposal(signer.address)
	if err != nil {
		return nil, err
	}
	if err := checkMatch(proposal, sealed, s.mode); err != nil {
		return nil, invalidAnswer(signer.address, "sent a proposal with "+err.Error())
	}
	return sealed, nil
}
