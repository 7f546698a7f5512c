package main

import (
	"context"
	"fmt"
	"time"

	"github.com/hyperledger/fabric-gateway/pkg/client"
	"github.com/hyperledger/fabric-protos-go-apiv2/gateway"
	"google.golang.org/grpc/status"

	"selvage.example/selvage"
)

const attempts = 5

// A sealedContract submits as client.Contract does, but with a seal.
type sealedContract struct {
	contract *client.Contract
	gateway  *client.Gateway
	sealer   *selvage.Sealer
}

// Submit repeats only the endorsement, and only when Selvage says that a retry can help, so the
// transaction cannot commit twice.
func (s sealedContract) Submit(ctx context.Context, name string, options ...client.ProposalOption) ([]byte, error) {
	transaction, err := s.endorse(ctx, name, options)
	for attempt := 1; attempt < attempts && selvage.Retryable(err); attempt++ {
		select {
		case <-time.After(100 * time.Millisecond << attempt):
		case <-ctx.Done():
			return nil, err
		}
		transaction, err = s.endorse(ctx, name, options)
	}
	if err != nil {
		return nil, err
	}

	commit, err := transaction.SubmitWithContext(ctx)
	if err != nil {
		return nil, err
	}
	outcome, err := commit.StatusWithContext(ctx)
	if err != nil {
		return nil, err
	}
	if !outcome.Successful {
		return nil, fmt.Errorf("transaction %s is in a block, but invalid: %v", outcome.TransactionID, outcome.Code)
	}
	return transaction.Result(), nil
}

func (s sealedContract) endorse(ctx context.Context, name string, options []client.ProposalOption) (*client.Transaction, error) {
	proposal, err := s.contract.NewProposal(name, options...)
	if err != nil {
		return nil, err
	}
	unsealed, err := proposal.Bytes()
	if err != nil {
		return nil, err
	}
	sealed, err := s.sealer.Seal(ctx, unsealed)
	if err != nil {
		return nil, err
	}
	if proposal, err = s.gateway.NewProposal(sealed); err != nil {
		return nil, err
	}
	transaction, err := proposal.EndorseWithContext(ctx)
	if refusal := selvage.GuardRefusal(peerMessages(err)...); refusal != nil {
		return nil, refusal
	}
	return transaction, err
}

func peerMessages(err error) (messages []string) {
	for _, detail := range status.Convert(err).Details() {
		if fromPeer, ok := detail.(*gateway.ErrorDetail); ok {
			messages = append(messages, fromPeer.GetMessage())
		}
	}
	return messages
}
