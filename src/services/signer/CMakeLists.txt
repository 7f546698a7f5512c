selvage_module(signer selvage_service PkgConfig::SQLITE)
