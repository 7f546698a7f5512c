module selvage.example/asset-chaincode/asset

go 1.18
