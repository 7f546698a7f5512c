package main

import (
	"encoding/hex"
	"errors"
	"fmt"

	"github.com/hyperledger/fabric-chaincode-go/v2/shim"
	"github.com/hyperledger/fabric-protos-go-apiv2/ledger/queryresult"
	"github.com/hyperledger/fabric-protos-go-apiv2/peer"
)

const (
	collection = "shared"
	pageSize   = 2
)

func take(stub shim.ChaincodeStubInterface, name string, a []string) (any, error) {
	switch name {
	case "get":
		return text(stub.GetState(a[0]))
	case "getMany":
		return texts(stub.GetMultipleStates(a...))
	case "getPolicy":
		return hexed(stub.GetStateValidationParameter(a[0]))
	case "getPrivate":
		return text(stub.GetPrivateData(collection, a[0]))
	case "getPrivateHash":
		return hexed(stub.GetPrivateDataHash(collection, a[0]))
	case "getPrivatePolicy":
		return hexed(stub.GetPrivateDataValidationParameter(collection, a[0]))
	case "range":
		return keys(stub.GetStateByRange(a[0], a[1]))
	case "rangePage":
		return page(stub.GetStateByRangeWithPagination(a[0], a[1], pageSize, a[2]))
	case "privateRange":
		return keys(stub.GetPrivateDataByRange(collection, a[0], a[1]))
	case "query":
		return keys(stub.GetQueryResult(a[0]))
	case "queryPage":
		return page(stub.GetQueryResultWithPagination(a[0], pageSize, a[1]))
	case "history":
		return values(stub.GetHistoryForKey(a[0]))
	case "call":
		return call(stub, a[0], a[1:])
	default:
		return nil, write(stub, name, a)
	}
}

func write(stub shim.ChaincodeStubInterface, name string, a []string) error {
	switch name {
	case "put":
		return stub.PutState(a[0], []byte(a[1]))
	case "delete":
		return stub.DelState(a[0])
	case "setPolicy":
		policy, err := hex.DecodeString(a[1])
		return errors.Join(err, stub.SetStateValidationParameter(a[0], policy))
	case "putPrivate":
		transient, err := stub.GetTransient()
		return errors.Join(err, stub.PutPrivateData(collection, a[0], transient["secret"]))
	case "deletePrivate":
		return stub.DelPrivateData(collection, a[0])
	case "purgePrivate":
		return stub.PurgePrivateData(collection, a[0])
	case "setPrivatePolicy":
		policy, err := hex.DecodeString(a[1])
		return errors.Join(err, stub.SetPrivateDataValidationParameter(collection, a[0], policy))
	case "emit":
		return stub.SetEvent(a[0], []byte(a[1]))
	case "startBatch":
		stub.StartWriteBatch()
		return nil
	case "finishBatch":
		return stub.FinishWriteBatch()
	default:
		return fmt.Errorf("there is no step %q", name)
	}
}

func call(stub shim.ChaincodeStubInterface, chaincode string, words []string) (string, error) {
	var args [][]byte
	for _, word := range words {
		args = append(args, []byte(word))
	}
	response := stub.InvokeChaincode(chaincode, args, "")
	if response.Status >= shim.ERRORTHRESHOLD {
		return "", errors.New(response.Message + string(response.Payload))
	}
	return string(response.Payload), nil
}

func text(value []byte, err error) (string, error) {
	return string(value), err
}

func hexed(value []byte, err error) (string, error) {
	return hex.EncodeToString(value), err
}

func texts(found [][]byte, err error) (all []string, _ error) {
	for _, value := range found {
		all = append(all, string(value))
	}
	return all, err
}

type iterator[Result any] interface {
	shim.CommonIteratorInterface
	Next() (Result, error)
}

func drain[Result any](results iterator[Result], pick func(Result) string) ([]string, error) {
	all := []string{}
	for results.HasNext() {
		result, err := results.Next()
		if err != nil {
			return nil, err
		}
		all = append(all, pick(result))
	}
	return all, results.Close()
}

func keys(results shim.StateQueryIteratorInterface, err error) ([]string, error) {
	if err != nil {
		return nil, err
	}
	return drain(results, (*queryresult.KV).GetKey)
}

func page(
	results shim.StateQueryIteratorInterface, more *peer.QueryResponseMetadata, err error,
) (any, error) {
	found, err := keys(results, err)
	return map[string]any{"keys": found, "bookmark": more.GetBookmark()}, err
}

func values(results shim.HistoryQueryIteratorInterface, err error) ([]string, error) {
	if err != nil {
		return nil, err
	}
	return drain(results, func(change *queryresult.KeyModification) string {
		return string(change.GetValue())
	})
}
