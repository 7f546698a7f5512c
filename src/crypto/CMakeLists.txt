selvage_module(crypto selvage_base)
