package selvage

import (
	"bytes"
	"errors"
)

// The application's ECDSA key is about to sign what a signer sent back, so that must be the
// application's own proposal plus a seal. docs/formats.md has the layout.

const (
	fieldSeal      = 1001
	fieldSignature = 1002
	fieldSealMode  = 3
	fieldExtension = 3
)

var modes = map[uint64]Mode{1: Inline, 2: Rollup}

// From gateway.ProposedTransaction down to the input. Each level may differ in one field.
var levels = []struct {
	inner, free uint64
	otherwise   string
}{
	{inner: 2, otherwise: "another transaction id or other endorsers"},
	{inner: 1, otherwise: "an ECDSA signature or an unknown field"},
	{inner: 2, free: fieldExtension, otherwise: "another header"},
	{inner: 1, otherwise: "other transient data"},
}

var errOtherArguments = errors.New("other arguments")

// checkMatch gives an error that completes "it sent a proposal with …".
func checkMatch(ours, theirs []byte, wanted Mode) error {
	for _, level := range levels {
		before, fixedBefore, err := split(ours, level.inner, wireDelimited, level.free)
		if err != nil {
			return err
		}
		after, fixedAfter, err := split(theirs, level.inner, wireDelimited, level.free)
		if err != nil {
			return err
		}
		if !bytes.Equal(fixedBefore, fixedAfter) {
			return errors.New(level.otherwise)
		}
		ours, theirs = before.bytes, after.bytes
	}
	if !bytes.HasPrefix(theirs, ours) {
		return errOtherArguments
	}
	return checkSeal(theirs[len(ours):], wanted)
}

// take reads the next field, if it is a delimited one of that number.
func take(message []byte, number uint64) (value, rest []byte, ok bool) {
	f, err := readField(message)
	if err != nil || f.number != number || f.wire != wireDelimited {
		return nil, message, false
	}
	return f.bytes, message[len(f.raw):], true
}

func checkSeal(added []byte, wanted Mode) error {
	if len(added) == 0 {
		return errors.New("no seal")
	}
	seal, rest, ok := take(added, fieldSeal)
	if !ok {
		return errOtherArguments
	}
	number, _, err := split(seal, fieldSealMode, wireVarint, 0)
	if err != nil {
		return err
	}
	mode, known := modes[number.integer]
	if !known {
		return errors.New("an unknown mode")
	}
	// A signer that cannot roll up falls back to inline, which proves no less.
	if wanted == Inline && mode != Inline {
		return errors.New("another mode")
	}
	if mode == Inline {
		var signature []byte
		if signature, rest, _ = take(rest, fieldSignature); len(signature) == 0 {
			return errors.New("no signature")
		}
	}
	// Any further field could add arguments, because Fabric merges a message that comes twice.
	if len(rest) > 0 {
		return errOtherArguments
	}
	return nil
}
