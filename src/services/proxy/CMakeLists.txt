selvage_module(proxy selvage_service)
