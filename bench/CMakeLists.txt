# One folder for each benchmark, with a `run` script that `make bench-NAME` calls. Nothing here is
# built by default, but it is always configured, so that clang-tidy has its compile commands.
include_directories(${PROJECT_SOURCE_DIR})

add_subdirectory(crypto)
add_subdirectory(signer)
add_subdirectory(guard)
add_subdirectory(proxy)
add_subdirectory(gate)
add_subdirectory(audit)
