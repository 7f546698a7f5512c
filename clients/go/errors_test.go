package selvage

import (
	"errors"
	"fmt"
	"testing"
)

const (
	revoked = "selvage guard refused (code=revoked_key, retry=no): key 65c0 is revoked"
	stale   = "selvage guard refused (code=stale_view, retry=yes): the view is old"
	byPeer  = "chaincode response 500, "
)

func TestGuardRefusalsAreTyped(t *testing.T) {
	for _, test := range []struct {
		messages []string
		want     GuardError
	}{
		{[]string{byPeer + revoked}, GuardError{"revoked_key", false, revoked}},
		{[]string{"connection refused", stale}, GuardError{"stale_view", true, stale}},
		{[]string{byPeer + stale, byPeer + revoked}, GuardError{"revoked_key", false, revoked}},
	} {
		err := fmt.Errorf("wrapped: %w", GuardRefusal(test.messages...))
		var got *GuardError
		if !errors.As(err, &got) || *got != test.want || Retryable(err) != test.want.Retryable {
			t.Errorf("%q gave %#v", test.messages, got)
		}
	}
}

func TestAChaincodeThatQuotesARefusalIsNotOne(t *testing.T) {
	if err := GuardRefusal(byPeer + "no asset is called " + stale); err != nil || Retryable(err) {
		t.Errorf("got %v", err)
	}
}
