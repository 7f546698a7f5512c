add_executable(bench_guard_driver client.c crowd.c load.c main.c peer.c)
target_link_libraries(bench_guard_driver PRIVATE selvage_guard)
