selvage_module(enrol selvage_client)
