// Package asset is the logic of the asset chaincode. It imports nothing from Fabric.
package asset

import (
	"encoding/json"
	"fmt"
)

// State is what the chaincode needs of the ledger during one transaction.
type State interface {
	// GetState returns nil for a key that does not exist.
	GetState(key string) ([]byte, error)
	PutState(key string, value []byte) error
	DelState(key string) error
	// Query runs a CouchDB query, and stops at the first error from visit.
	Query(query string, visit func(value []byte) error) error
}

// Asset is stored as JSON under its ID, with its bytes in base64.
type Asset struct {
	ID       string    `json:"id"`
	Owner    string    `json:"owner"`
	Data     []byte    `json:"data"`
	Evidence *Evidence `json:"evidence,omitempty"`
}

// Evidence is a signature kept beside an asset. The chaincode stores it and does not verify it.
type Evidence struct {
	Algorithm string `json:"algorithm"`
	Signature []byte `json:"signature"`
	PublicKey []byte `json:"public_key"`
}

func decode(stored []byte) (Asset, error) {
	var asset Asset
	if err := json.Unmarshal(stored, &asset); err != nil {
		return Asset{}, fmt.Errorf("a stored asset is malformed: %w", err)
	}
	return asset, nil
}

func load(state State, id string) (Asset, error) {
	stored, err := state.GetState(id)
	if err != nil {
		return Asset{}, err
	}
	if stored == nil {
		return Asset{}, fmt.Errorf("asset %q does not exist", id)
	}
	return decode(stored)
}

func store(state State, asset Asset) error {
	if asset.Data == nil {
		asset.Data = []byte{} // "" in JSON, where nil would be null
	}
	encoded, err := json.Marshal(asset)
	if err != nil {
		return err
	}
	return state.PutState(asset.ID, encoded)
}

func insert(state State, asset Asset) error {
	stored, err := state.GetState(asset.ID)
	if err != nil {
		return err
	}
	if stored != nil {
		return fmt.Errorf("asset %q already exists", asset.ID)
	}
	return store(state, asset)
}

// modify drops the asset's evidence, which was made for the asset as it was.
func modify(state State, id string, change func(*Asset)) error {
	asset, err := load(state, id)
	if err != nil {
		return err
	}
	change(&asset)
	asset.Evidence = nil
	return store(state, asset)
}
