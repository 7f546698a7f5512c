selvage_module(guard selvage_shelf)
