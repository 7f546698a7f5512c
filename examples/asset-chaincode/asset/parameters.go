package asset

import (
	"encoding/base64"
	"errors"
	"fmt"
	"unicode/utf8"
)

const (
	// MaxNameBytes bounds an id, an owner and an algorithm's name.
	MaxNameBytes = 1024
	// MaxDataBytes keeps an asset, in base64, under CouchDB's 8,000,000 bytes for a document.
	MaxDataBytes = 5 << 20
	// MaxEvidenceBytes bounds a signature and a public key, each in base64.
	MaxEvidenceBytes = 128 << 10
)

type parameter struct {
	name string
	// parse checks an argument and gives its value. An error reads on from the parameter's name.
	parse func(arg []byte) ([]byte, error)
}

var (
	id        = parameter{"ID", parseID}
	owner     = parameter{"OWNER", parseName}
	newOwner  = parameter{"NEW_OWNER", parseName}
	data      = parameter{"DATA", parseData}
	algorithm = parameter{"ALGORITHM", parseName}
	signature = parameter{"SIGNATURE_B64", parseBase64}
	publicKey = parameter{"PUBLIC_KEY_B64", parseBase64}

	errEmpty = errors.New("is empty")
)

func checkSize(arg []byte, limit int) error {
	if len(arg) > limit {
		return fmt.Errorf("is %d bytes; the limit is %d", len(arg), limit)
	}
	return nil
}

func parseName(arg []byte) ([]byte, error) {
	if len(arg) == 0 {
		return nil, errEmpty
	}
	if !utf8.Valid(arg) { // JSON would replace the stray bytes without a word
		return nil, errors.New("is not UTF-8")
	}
	return arg, checkSize(arg, MaxNameBytes)
}

// parseID refuses the keys that CouchDB and Fabric reserve, whichever database is in use.
func parseID(arg []byte) ([]byte, error) {
	if len(arg) > 0 && (arg[0] == '_' || arg[0] == 0) {
		return nil, fmt.Errorf("must not start with %q", arg[0])
	}
	return parseName(arg)
}

func parseData(arg []byte) ([]byte, error) {
	return arg, checkSize(arg, MaxDataBytes)
}

func parseBase64(arg []byte) ([]byte, error) {
	if err := checkSize(arg, MaxEvidenceBytes); err != nil {
		return nil, err
	}
	decoded, err := base64.StdEncoding.DecodeString(string(arg))
	if err != nil {
		return nil, fmt.Errorf("is not base64: %w", err)
	}
	if len(decoded) == 0 {
		return nil, errEmpty
	}
	return decoded, nil
}
