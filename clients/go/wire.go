package selvage

import (
	"encoding/binary"
	"errors"
)

// Just enough protobuf to compare two proposals. A decoder would not do: it merges repeated fields,
// which are among the differences that matter here.

const (
	wireVarint    = 0
	wireDelimited = 2
)

type field struct {
	number  uint64
	wire    uint64
	integer uint64 // a varint's value, or the length of bytes
	bytes   []byte
	raw     []byte // the whole field as it was encoded
}

var errMalformedNumber = errors.New("a malformed number")

func readField(message []byte) (field, error) {
	tag, tagSize := binary.Uvarint(message)
	if tagSize <= 0 {
		return field{}, errMalformedNumber
	}
	f := field{number: tag >> 3, wire: tag & 7}
	if f.wire != wireVarint && f.wire != wireDelimited {
		return field{}, errors.New("a field of an unexpected type")
	}
	var integerSize int
	if f.integer, integerSize = binary.Uvarint(message[tagSize:]); integerSize <= 0 {
		return field{}, errMalformedNumber
	}
	head := tagSize + integerSize
	if f.wire == wireDelimited {
		if f.integer > uint64(len(message)-head) {
			return field{}, errors.New("a truncated field")
		}
		f.bytes = message[head : head+int(f.integer)]
	}
	f.raw = message[:head+len(f.bytes)]
	return f, nil
}

// split gives the one field of that number and wire type, and the encoding of the fields around it
// but for those numbered `ignored`, if that is not zero.
func split(message []byte, number, wire, ignored uint64) (found field, others []byte, err error) {
	count := 0
	for len(message) > 0 {
		f, err := readField(message)
		if err != nil {
			return field{}, nil, err
		}
		message = message[len(f.raw):]
		if f.number == number {
			found = f
			count++
		} else if ignored == 0 || f.number != ignored {
			others = append(others, f.raw...)
		}
	}
	if count != 1 {
		return field{}, nil, errors.New("a missing or repeated field")
	}
	if found.wire != wire {
		return field{}, nil, errors.New("a field of an unexpected type")
	}
	return found, others, nil
}
