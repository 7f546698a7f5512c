selvage_module(net selvage_crypto OpenSSL::SSL PkgConfig::CURL PkgConfig::EVENT
               PkgConfig::MICROHTTPD PkgConfig::NGHTTP2)
