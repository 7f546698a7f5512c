package selvage

import (
	"encoding/binary"
	"testing"
)

func varint(value int) string {
	buffer := make([]byte, binary.MaxVarintLen64)
	return string(buffer[:binary.PutUvarint(buffer, uint64(value))])
}

func delimited(number int, value string) string {
	return varint(number<<3|wireDelimited) + varint(len(value)) + value
}

func sealField(mode int) string { return delimited(fieldSeal, "\x08\x01\x18"+varint(mode)) }

var (
	arguments      = delimited(1, "pay 10")
	signatureField = delimited(fieldSignature, "signature")
	inlineSeal     = sealField(1) + signatureField
)

// The input of a proposal, and the encoded fields around it at each level.
type parts struct{ txID, header, input, transient, extension, ecdsa, endorsers string }

func proposalWith(change func(*parts)) []byte {
	p := parts{
		txID:      delimited(1, "id"),
		header:    delimited(1, "header"),
		input:     arguments + inlineSeal,
		transient: delimited(2, "secret"),
		endorsers: delimited(3, "Org1MSP"),
	}
	change(&p)
	proposal := p.header + delimited(2, delimited(1, p.input)+p.transient) + p.extension
	return []byte(p.txID + delimited(2, delimited(1, proposal)+p.ecdsa) + p.endorsers)
}

func withInput(input string) []byte { return proposalWith(func(p *parts) { p.input = input }) }

var (
	original     = withInput(arguments)
	sealedInline = withInput(arguments + inlineSeal)
	sealedRollup = proposalWith(func(p *parts) {
		p.input, p.extension = arguments+sealField(2), delimited(3, "signature and salt")
	})
)

func TestASealMustHaveTheModeThatWasAskedFor(t *testing.T) {
	for _, wanted := range []Mode{"", Auto, Inline, Rollup} {
		for mode, sealed := range map[Mode][]byte{Inline: sealedInline, Rollup: sealedRollup} {
			fits := wanted != Inline || mode == Inline
			err := checkMatch(original, sealed, wanted)
			if fits != (err == nil) || err != nil && err.Error() != "another mode" {
				t.Errorf("asked for %q and got %q: %v", wanted, mode, err)
			}
		}
	}
}

func TestNothingButASealMayBeAdded(t *testing.T) {
	more := delimited(1, "and 90 more")
	for i, test := range []struct {
		sealed []byte
		want   string
	}{
		{original, "no seal"},
		{withInput(delimited(1, "pay 99") + inlineSeal), "other arguments"},
		{withInput(arguments + more + inlineSeal), "other arguments"},
		{withInput(arguments + inlineSeal + more), "other arguments"},
		{withInput(arguments + sealField(2) + more), "other arguments"},
		{withInput(arguments + sealField(2) + signatureField), "other arguments"},
		{withInput(arguments + sealField(1)), "no signature"},
		{withInput(arguments + sealField(3)), "an unknown mode"},
		{proposalWith(func(p *parts) { p.header = delimited(1, "other") }), "another header"},
		{proposalWith(func(p *parts) { p.extension = delimited(1, "other") }), "another header"},
		{proposalWith(func(p *parts) { p.transient = "" }), "other transient data"},
		{proposalWith(func(p *parts) { p.transient += more }), "a missing or repeated field"},
		{proposalWith(func(p *parts) { p.txID = "" }), "another transaction id or other endorsers"},
		{proposalWith(func(p *parts) { p.endorsers = "" }), "another transaction id or other endorsers"},
		{proposalWith(func(p *parts) { p.ecdsa = delimited(2, "s") }), "an ECDSA signature or an unknown field"},
		{proposalWith(func(p *parts) { p.ecdsa = "\x0b" }), "a field of an unexpected type"},
	} {
		if err := checkMatch(original, test.sealed, ""); err == nil || err.Error() != test.want {
			t.Errorf("case %d: got %v, want %s", i, err, test.want)
		}
	}
}

func TestEveryTruncationIsRefused(t *testing.T) {
	for length := range sealedInline {
		if checkMatch(original, sealedInline[:length], "") == nil {
			t.Errorf("accepted the first %d bytes", length)
		}
	}
}
