package asset

import (
	"encoding/json"
	"fmt"
)

// MaxQueryResults bounds the answer of QueryAssetsByOwner.
const MaxQueryResults = 10000

var functions = []function{
	{"CreateAsset", []parameter{id, owner, data}, create},
	{"CreateSignedAsset", []parameter{id, owner, data, algorithm, signature, publicKey}, createSigned},
	{"ReadAsset", []parameter{id}, read},
	{"UpdateAsset", []parameter{id, data}, update},
	{"TransferAsset", []parameter{id, newOwner}, transfer},
	{"DeleteAsset", []parameter{id}, remove},
	{"QueryAssetsByOwner", []parameter{owner}, queryByOwner},
}

func create(state State, args [][]byte) ([]byte, error) {
	return nil, insert(state, Asset{ID: string(args[0]), Owner: string(args[1]), Data: args[2]})
}

func createSigned(state State, args [][]byte) ([]byte, error) {
	return nil, insert(state, Asset{
		ID:       string(args[0]),
		Owner:    string(args[1]),
		Data:     args[2],
		Evidence: &Evidence{Algorithm: string(args[3]), Signature: args[4], PublicKey: args[5]},
	})
}

// read encodes the asset afresh, as CouchDB does not keep the order of a document's fields.
func read(state State, args [][]byte) ([]byte, error) {
	asset, err := load(state, string(args[0]))
	if err != nil {
		return nil, err
	}
	return json.Marshal(asset)
}

func update(state State, args [][]byte) ([]byte, error) {
	return nil, modify(state, string(args[0]), func(asset *Asset) { asset.Data = args[1] })
}

func transfer(state State, args [][]byte) ([]byte, error) {
	return nil, modify(state, string(args[0]), func(asset *Asset) { asset.Owner = string(args[1]) })
}

func remove(state State, args [][]byte) ([]byte, error) {
	asset, err := load(state, string(args[0]))
	if err != nil {
		return nil, err
	}
	return nil, state.DelState(asset.ID)
}

func queryByOwner(state State, args [][]byte) ([]byte, error) {
	// Encoded, not formatted: whatever the owner's name holds, it stays one string.
	query, err := json.Marshal(map[string]any{"selector": map[string]string{"owner": string(args[0])}})
	if err != nil {
		return nil, err
	}
	assets := []Asset{}
	err = state.Query(string(query), func(stored []byte) error {
		if len(assets) == MaxQueryResults {
			return fmt.Errorf("more than %d match", MaxQueryResults)
		}
		asset, err := decode(stored)
		assets = append(assets, asset)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("cannot list the assets of %q: %w", args[0], err)
	}
	return json.Marshal(assets)
}
