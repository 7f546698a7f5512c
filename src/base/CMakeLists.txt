selvage_module(base OpenSSL::Crypto PkgConfig::JANSSON PkgConfig::YAML Threads::Threads)
