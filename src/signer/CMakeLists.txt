selvage_module(signer selvage_evidence selvage_net PkgConfig::SQLITE)
