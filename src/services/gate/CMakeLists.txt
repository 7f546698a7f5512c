selvage_module(gate selvage_service)
