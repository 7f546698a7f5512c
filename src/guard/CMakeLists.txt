selvage_module(guard selvage_client)
