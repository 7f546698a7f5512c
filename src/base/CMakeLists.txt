selvage_module(base OpenSSL::Crypto PkgConfig::CJSON PkgConfig::SQLITE PkgConfig::YAML Threads::Threads)
