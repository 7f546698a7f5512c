package selvage

import (
	"errors"
	"regexp"
)

// A SignerError means that no seal was had: a signer refused, none was available, or the answer
// was not acceptable.
type SignerError struct {
	// Code is stable, such as "not_enrolled". Later releases may add codes.
	Code string
	// Retryable says whether the same call may succeed later.
	Retryable bool
	// Message is for people.
	Message string
}

func (e *SignerError) Error() string { return e.Message }

// A GuardError means that a guard refused the proposal.
type GuardError struct {
	// Code is stable, such as "revoked_key". Later releases may add codes.
	Code string
	// Retryable says whether the same call may succeed later, as a new proposal.
	Retryable bool
	// Message is for people.
	Message string
}

func (e *GuardError) Error() string { return e.Message }

// Anchored, because a chaincode's own error may quote whatever a user typed.
var refusalPattern = regexp.MustCompile(
	`(?s)^(?:chaincode response 500, )?(selvage guard refused \(code=(\w+), retry=(yes|no)\).*)`)

// GuardRefusal gives a *GuardError if a guard's refusal is among the peers' messages, and otherwise
// nil. Those messages are in the gateway.ErrorDetail values of a failed call's gRPC status. Where
// peers differ, a final refusal wins.
func GuardRefusal(peerMessages ...string) error {
	var first error
	for _, message := range peerMessages {
		match := refusalPattern.FindStringSubmatch(message)
		if match == nil {
			continue
		}
		refusal := &GuardError{Message: match[1], Code: match[2], Retryable: match[3] == "yes"}
		if !refusal.Retryable {
			return refusal
		}
		if first == nil {
			first = refusal
		}
	}
	return first
}

// Retryable reports whether err is, or wraps, a *SignerError or a *GuardError that a new proposal
// may get past. Nothing has then been sent to the orderer.
func Retryable(err error) bool {
	var signer *SignerError
	var guard *GuardError
	return errors.As(err, &signer) && signer.Retryable || errors.As(err, &guard) && guard.Retryable
}
