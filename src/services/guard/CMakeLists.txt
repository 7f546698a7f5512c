selvage_module(guard selvage_service)
