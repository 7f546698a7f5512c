selvage_module(signer selvage_shelf selvage_net PkgConfig::SQLITE)
