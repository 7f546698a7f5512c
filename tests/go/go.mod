module selvage.example/tests

go 1.18

require selvage.example/selvage v0.0.0

replace selvage.example/selvage => ../../clients/go
