selvage_module(audit selvage_service)
