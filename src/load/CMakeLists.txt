selvage_module(load selvage_signer m)
