module selvage.example/selvage

go 1.18
