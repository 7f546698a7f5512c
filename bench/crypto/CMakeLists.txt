# ./run sets these.
set(BENCH_PEERS_ARCHIVE "" CACHE STRING "The archive that Cargo builds from peers/")
set(BENCH_AWS_LC_INCLUDE "" CACHE STRING "The headers that aws-lc-sys leaves in its build folder")
set(BENCH_OPENSSL_INCLUDE "" CACHE STRING "The headers of OpenSSL 3.5 or later")
set(BENCH_OPENSSL_LIBRARY "" CACHE STRING "Its libcrypto.so")

add_executable(bench_crypto main.c load.c round.c selvage.c turn.c)
target_link_libraries(bench_crypto PRIVATE selvage_crypto PkgConfig::CJSON ${CMAKE_DL_LIBS})
target_compile_definitions(bench_crypto PRIVATE
                           COMPILER="${CMAKE_C_COMPILER_ID} ${CMAKE_C_COMPILER_VERSION}")

# Each peer is a module, because three of the libraries involved call themselves libcrypto.
function(bench_peer name include)
  add_library(bench_${name} MODULE peers/${name}.c)
  set_target_properties(bench_${name} PROPERTIES PREFIX "" OUTPUT_NAME ${name})
  target_include_directories(bench_${name} SYSTEM PRIVATE ${include})
  target_link_libraries(bench_${name} PRIVATE ${ARGN})
  target_link_options(bench_${name} PRIVATE LINKER:--exclude-libs,ALL)
  add_dependencies(bench_crypto bench_${name})
endfunction()

bench_peer(pqcrypto "" "${BENCH_PEERS_ARCHIVE}")
bench_peer(aws_lc "${BENCH_AWS_LC_INCLUDE}" "${BENCH_PEERS_ARCHIVE}")
bench_peer(openssl "${BENCH_OPENSSL_INCLUDE}")
# A filter names its library by path. A plain link names it libcrypto.so.3, and the loader would
# answer with the one that Selvage has loaded.
target_link_options(bench_openssl PRIVATE "LINKER:--filter=${BENCH_OPENSSL_LIBRARY}")

# The crates' versions are written once, in Cargo.toml.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS peers/Cargo.toml)
file(READ peers/Cargo.toml manifest)
string(REGEX MATCH "pqcrypto-mldsa = \"=([^\"]+)" pin "${manifest}")
target_compile_definitions(bench_pqcrypto PRIVATE CRATE_VERSION="${CMAKE_MATCH_1}")
string(REGEX MATCH "aws-lc-sys = \"=([^\"]+)" pin "${manifest}")
target_compile_definitions(bench_aws_lc PRIVATE CRATE_VERSION="${CMAKE_MATCH_1}")
