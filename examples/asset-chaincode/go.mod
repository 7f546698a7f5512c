module selvage.example/asset-chaincode

go 1.22.0

require (
	github.com/hyperledger/fabric-chaincode-go/v2 v2.3.0
	github.com/hyperledger/fabric-protos-go-apiv2 v0.3.7
	selvage.example/asset-chaincode/asset v0.0.0
)

replace selvage.example/asset-chaincode/asset => ./asset
