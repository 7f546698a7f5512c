selvage_module(signer selvage_net PkgConfig::SQLITE)
