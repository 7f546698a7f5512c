package asset

import (
	"errors"
	"strconv"
	"strings"
	"testing"
)

func (m *memory) invoke(words ...string) (string, error) {
	var args [][]byte
	for _, word := range words {
		args = append(args, []byte(word))
	}
	result, err := Invoke(m, args)
	return string(result), err
}

func (m *memory) expect(t *testing.T, wanted string, words ...string) {
	t.Helper()
	if got, err := m.invoke(words...); err != nil || got != wanted {
		t.Fatalf("%.40q gave %q, %v; wanted %q", words, got, err, wanted)
	}
}

func (m *memory) expectError(t *testing.T, wanted string, words ...string) {
	t.Helper()
	if _, err := m.invoke(words...); err == nil || !strings.Contains(err.Error(), wanted) {
		t.Fatalf("%.40q gave the error %v; wanted %q", words, err, wanted)
	}
}

func TestAssetIsCreatedUpdatedTransferredAndDeleted(t *testing.T) {
	m := newMemory()
	m.expect(t, "", "CreateAsset", "a", "buyer", "one")
	m.expect(t, `{"id":"a","owner":"buyer","data":"b25l"}`, "ReadAsset", "a")
	m.expect(t, "", "UpdateAsset", "a", "two")
	m.expect(t, "", "TransferAsset", "a", "depot")
	m.expect(t, `{"id":"a","owner":"depot","data":"dHdv"}`, "ReadAsset", "a")
	m.expect(t, "", "DeleteAsset", "a")
	m.expectError(t, `asset "a" does not exist`, "ReadAsset", "a")
}

func TestBinaryDataAndNonASCIINamesComeBackWhole(t *testing.T) {
	m := newMemory()
	m.expect(t, "", "CreateAsset", "布", "Zoë", "\x00\xff\xfe")
	m.expect(t, `{"id":"布","owner":"Zoë","data":"AP/+"}`, "ReadAsset", "布")
}

func TestAbsentDataReadsAsAnEmptyString(t *testing.T) {
	m := newMemory()
	if _, err := Invoke(m, [][]byte{[]byte("CreateAsset"), []byte("a"), []byte("o"), nil}); err != nil {
		t.Fatal(err)
	}
	m.expect(t, `{"id":"a","owner":"o","data":""}`, "ReadAsset", "a")
}

func TestCreateKeepsAnExistingAsset(t *testing.T) {
	m := newMemory()
	m.expect(t, "", "CreateAsset", "a", "buyer", "")
	m.expectError(t, "already exists", "CreateAsset", "a", "depot", "x")
	m.expectError(t, "already exists", "CreateSignedAsset", "a", "depot", "x", "alg", "AQ==", "Ag==")
	m.expect(t, `{"id":"a","owner":"buyer","data":""}`, "ReadAsset", "a")
}

func TestEvidenceStaysUntilTheAssetChanges(t *testing.T) {
	for _, change := range []string{"UpdateAsset", "TransferAsset"} {
		m := newMemory()
		m.expect(t, "", "CreateSignedAsset", "a", "x", "x", "ML-DSA-65", "c2ln\n", "a2V5")
		m.expect(t, `{"id":"a","owner":"x","data":"eA==","evidence":`+
			`{"algorithm":"ML-DSA-65","signature":"c2ln","public_key":"a2V5"}}`, "ReadAsset", "a")
		m.expect(t, "", change, "a", "x")
		m.expect(t, `{"id":"a","owner":"x","data":"eA=="}`, "ReadAsset", "a")
	}
}

func TestQueryListsOneOwnersAssets(t *testing.T) {
	m := newMemory()
	m.expect(t, "", "CreateAsset", "a", "buyer", "")
	m.expect(t, "", "CreateAsset", "b", "depot", "")
	m.expect(t, "", "CreateAsset", "c", "buyer", "")
	m.expect(t, `[{"id":"a","owner":"buyer","data":""},{"id":"c","owner":"buyer","data":""}]`,
		"QueryAssetsByOwner", "buyer")
	m.expect(t, "[]", "QueryAssetsByOwner", "carol")
	m.expect(t, "[]", "QueryAssetsByOwner", `carol","owner":"buyer`)
}

func TestQueryRefusesRatherThanCutsALongAnswer(t *testing.T) {
	m := newMemory()
	for i := 0; i < MaxQueryResults; i++ {
		m.expect(t, "", "CreateAsset", strconv.Itoa(i), "buyer", "")
	}
	if all, err := m.invoke("QueryAssetsByOwner", "buyer"); strings.Count(all, "{") != MaxQueryResults {
		t.Fatalf("a full answer was not given whole: %v", err)
	}
	m.expect(t, "", "CreateAsset", "last", "buyer", "")
	m.expectError(t, "more than 10000 match", "QueryAssetsByOwner", "buyer")
}

func TestBadCallsAreNamedAndWriteNothing(t *testing.T) {
	over := func(limit int) string { return strings.Repeat("A", limit+1) }
	signed := func(signature, key string) []string {
		return []string{"CreateSignedAsset", "a", "o", "", "alg", signature, key}
	}
	for wanted, words := range map[string][]string{
		`unknown function ""`:                 {},
		`"Burn"; use one of CreateAsset, `:    {"Burn", "a"},
		"(1); usage: UpdateAsset ID DATA":     {"UpdateAsset", "a"},
		"ID is empty":                         {"CreateAsset", "", "o", ""},
		"ID must not start with '_'":          {"CreateAsset", "_a", "o", ""},
		`ID must not start with '\x00'`:       {"CreateAsset", "\x00a", "o", ""},
		"ID is 1025 bytes; the limit is 1024": {"CreateAsset", over(MaxNameBytes), "o", ""},
		"OWNER is not UTF-8":                  {"CreateAsset", "a", "\xff", ""},
		"DATA is 5242881 bytes":               {"CreateAsset", "a", "o", over(MaxDataBytes)},
		"SIGNATURE_B64 is not base64":         signed("!", "AQ=="),
		"SIGNATURE_B64 is 131073 bytes":       signed(over(MaxEvidenceBytes), "AQ=="),
		"PUBLIC_KEY_B64 is empty":             signed("AQ==", "\n"),
		`"a" does not exist`:                  {"UpdateAsset", "a", ""},
		`"b" does not exist`:                  {"TransferAsset", "b", "o"},
		`"c" does not exist`:                  {"DeleteAsset", "c"},
	} {
		m := newMemory()
		m.expectError(t, wanted, words...)
		if len(m.values) != 0 {
			t.Errorf("%.40q wrote to the state", words)
		}
	}
}

func TestLedgerErrorsAreNotTakenForAbsence(t *testing.T) {
	m := newMemory()
	m.broken = errors.New("the database is down")
	m.expectError(t, "the database is down", "CreateAsset", "a", "o", "")
	m.expectError(t, "the database is down", "ReadAsset", "a")
	m.expectError(t, "the database is down", "QueryAssetsByOwner", "o")
}

func TestMalformedStateIsNamed(t *testing.T) {
	m := newMemory()
	m.values["a"] = []byte(`{"owner":"o","data":7}`)
	m.expectError(t, "a stored asset is malformed", "ReadAsset", "a")
	m.expectError(t, "a stored asset is malformed", "QueryAssetsByOwner", "o")
}
