// Command selvage-probe-chaincode makes whichever calls of the Go shim a test lists. Its argument
// is a JSON list of steps, such as [["put", "key", "value"], ["get", "key"]], and its result lists
// what each gave. "run" fails at the first error, and "force" ignores them all.
// tests/node/steps.cjs does the same with the Node shim.
package main

import (
	"encoding/json"
	"flag"
	"log"

	"github.com/hyperledger/fabric-chaincode-go/v2/shim"
	"github.com/hyperledger/fabric-protos-go-apiv2/peer"
)

type probe struct{}

func (p probe) Init(stub shim.ChaincodeStubInterface) *peer.Response {
	return p.Invoke(stub)
}

func (probe) Invoke(stub shim.ChaincodeStubInterface) *peer.Response {
	function, args := stub.GetFunctionAndParameters()
	var steps [][]string
	if len(args) != 1 || json.Unmarshal([]byte(args[0]), &steps) != nil {
		return shim.Error("the one argument is a JSON list of steps")
	}
	results := make([]any, len(steps))
	for i, step := range steps {
		result, err := take(stub, step[0], step[1:])
		if err == nil {
			results[i] = result
		} else if function != "force" {
			return shim.Error(err.Error())
		}
	}
	payload, err := json.Marshal(results)
	if err != nil {
		return shim.Error(err.Error())
	}
	return shim.Success(payload)
}

func main() {
	server := shim.ChaincodeServer{CC: probe{}, TLSProps: shim.TLSProperties{Disabled: true}}
	flag.StringVar(&server.Address, "listen", "127.0.0.1:9999", "the `address` that peers dial")
	flag.StringVar(&server.CCID, "id", "", "the `package id` to register with")
	flag.Parse()
	log.Fatal(server.Start())
}
