# Programs that the tests in this folder examine. They mean something only when they are compiled
# as the product is, so a sanitized build has none. The target `assurance` builds them.
add_custom_target(assurance)

function(assurance_program name)
  add_executable(${name} EXCLUDE_FROM_ALL ${name}.c ${ARGN})
  target_link_libraries(${name} PRIVATE selvage_crypto)
  add_dependencies(assurance ${name})
endfunction()

# ML-DSA once more, with the same flags, and its marks turned into Valgrind's requests.
file(GLOB_RECURSE mldsa CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/crypto/mldsa/*.[cS])
assurance_program(timing_probe ${mldsa})
foreach(source IN LISTS mldsa)
  get_property(options SOURCE ${source} TARGET_DIRECTORY selvage_crypto PROPERTY COMPILE_OPTIONS)
  set_property(SOURCE ${source} PROPERTY COMPILE_OPTIONS ${options})
endforeach()
target_compile_definitions(timing_probe PRIVATE SLV_CHECK_SECRECY)

assurance_program(http_probe)
target_link_libraries(http_probe PRIVATE selvage_net)
assurance_program(memory_probe)

# For the long vectors, which `make test-slow` builds and runs.
foreach(name accumulate field_ops)
  add_executable(${name} EXCLUDE_FROM_ALL ${name}.c)
  target_link_libraries(${name} PRIVATE selvage_crypto)
endforeach()

# Where the system's OpenSSL has no ML-DSA, scripts/install-openssl gets one that has. It keeps the
# ABI of 3.0, so only the files that ask for the version are compiled again.
set(openssl ${PROJECT_SOURCE_DIR}/build/openssl)
if(OPENSSL_VERSION VERSION_LESS 3.5 AND EXISTS ${openssl}/lib/libcrypto.so.3)
  add_executable(test_assurance_openssl EXCLUDE_FROM_ALL ../unit/crypto/test_openssl_engine.c
                 ${PROJECT_SOURCE_DIR}/src/crypto/keys/engine_openssl.c)
  target_include_directories(test_assurance_openssl SYSTEM BEFORE PRIVATE ${openssl}/include)
  target_link_options(test_assurance_openssl PRIVATE LINKER:-rpath,${openssl}/lib
                      LINKER:--no-as-needed ${openssl}/lib/libcrypto.so.3 LINKER:--as-needed)
  target_link_libraries(test_assurance_openssl PRIVATE test_support)
  add_dependencies(assurance test_assurance_openssl)
endif()
