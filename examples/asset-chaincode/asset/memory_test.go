package asset

import (
	"encoding/json"
	"sort"
)

// memory is a State in a map. With broken set, every read fails.
type memory struct {
	values map[string][]byte
	broken error
}

func newMemory() *memory {
	return &memory{values: map[string][]byte{}}
}

func (m *memory) GetState(key string) ([]byte, error) {
	return m.values[key], m.broken
}

func (m *memory) PutState(key string, value []byte) error {
	m.values[key] = value
	return nil
}

func (m *memory) DelState(key string) error {
	delete(m.values, key)
	return nil
}

// Query understands a selector that compares the owner with a string.
func (m *memory) Query(query string, visit func([]byte) error) error {
	if m.broken != nil {
		return m.broken
	}
	var parsed struct{ Selector struct{ Owner string } }
	if err := json.Unmarshal([]byte(query), &parsed); err != nil {
		return err
	}
	var keys []string
	for key, value := range m.values {
		var document struct{ Owner string }
		if json.Unmarshal(value, &document) == nil && document.Owner == parsed.Selector.Owner {
			keys = append(keys, key)
		}
	}
	sort.Strings(keys)
	for _, key := range keys {
		if err := visit(m.values[key]); err != nil {
			return err
		}
	}
	return nil
}
