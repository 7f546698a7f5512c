selvage_module(signer selvage_client selvage_net PkgConfig::SQLITE)
