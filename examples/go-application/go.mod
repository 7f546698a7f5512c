module selvage.example/go-application

go 1.24.0

require (
	github.com/hyperledger/fabric-gateway v1.9.0
	github.com/hyperledger/fabric-protos-go-apiv2 v0.3.7
	selvage.example/selvage v0.0.0
)

replace selvage.example/selvage => ../../clients/go
