package selvage

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
)

// An answer is what came back from a signer. docs/http-api.md has its format.
type answer struct {
	status  int
	body    []byte
	tooLong bool
}

func invalidAnswer(address, why string) error {
	message := fmt.Sprintf("%s %s; check that it is a signer", address, why)
	return &SignerError{Code: "invalid_answer", Message: message}
}

// proposal fails with a *SignerError unless another signer may be asked.
func (a answer) proposal(address string) ([]byte, error) {
	var body struct {
		Proposal []byte   `json:"proposal"`
		Code     string   `json:"code"`
		Errors   []string `json:"errors"`
		Hint     string   `json:"hint"`
	}
	isJSON := json.Unmarshal(a.body, &body) == nil
	if body.Hint != "" {
		body.Errors = append(body.Errors, body.Hint)
	}
	reason := strings.Join(body.Errors, "; ")

	switch {
	case a.status >= 500, a.status == http.StatusRequestTimeout, a.status == http.StatusTooManyRequests:
		return nil, errors.New(strings.TrimSpace(fmt.Sprintf("answered %d %s", a.status, reason)))
	case a.tooLong:
		return nil, invalidAnswer(address, fmt.Sprintf("answered %d with too long a body", a.status))
	case isJSON && a.status == http.StatusOK && body.Proposal != nil:
		return body.Proposal, nil
	case isJSON && a.status >= 400 && body.Code != "":
		message := fmt.Sprintf("%s refused (%s): %s", address, body.Code, reason)
		return nil, &SignerError{Code: body.Code, Message: message}
	}
	return nil, invalidAnswer(address, fmt.Sprintf("answered %d with neither a seal nor a refusal", a.status))
}
