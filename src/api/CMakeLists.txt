selvage_module(api selvage_audit)
