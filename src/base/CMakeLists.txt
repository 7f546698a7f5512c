selvage_module(base OpenSSL::Crypto PkgConfig::JANSSON PkgConfig::SQLITE PkgConfig::YAML Threads::Threads)
