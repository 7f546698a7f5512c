package main

import (
	"github.com/hyperledger/fabric-chaincode-go/v2/shim"
	"github.com/hyperledger/fabric-protos-go-apiv2/peer"

	"selvage.example/asset-chaincode/asset"
)

// chaincode joins Fabric's shim to package asset.
type chaincode struct{}

func (chaincode) Init(shim.ChaincodeStubInterface) *peer.Response {
	return shim.Success(nil)
}

func (chaincode) Invoke(stub shim.ChaincodeStubInterface) *peer.Response {
	result, err := asset.Invoke(state{stub}, stub.GetArgs())
	if err != nil {
		return shim.Error(err.Error())
	}
	return shim.Success(result)
}

// state is an asset.State. The stub has every method but Query already.
type state struct {
	shim.ChaincodeStubInterface
}

func (s state) Query(query string, visit func(value []byte) error) error {
	results, err := s.GetQueryResult(query)
	if err != nil {
		return err
	}
	defer results.Close()
	for results.HasNext() {
		result, err := results.Next()
		if err != nil {
			return err
		}
		if err := visit(result.Value); err != nil {
			return err
		}
	}
	return nil
}
