selvage_module(load selvage_client m)
