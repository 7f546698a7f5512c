# Each MODULE/test_*.c is one cmocka program. The other C files are helpers that any may use.
get_property(modules GLOBAL PROPERTY SELVAGE_MODULES)

file(GLOB support CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support})
target_include_directories(test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(test_support PUBLIC ${modules} PkgConfig::CMOCKA)
target_compile_definitions(test_support PUBLIC TEST_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

file(GLOB tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */test_*.c)
foreach(source ${tests})
  string(REGEX REPLACE "^(.*)/test_(.*)\\.c$" "\\1_\\2" name ${source})
  add_executable(test_${name} ${source})
  target_link_libraries(test_${name} PRIVATE test_support)
  add_test(NAME ${name} COMMAND test_${name})
  set_tests_properties(${name} PROPERTIES TIMEOUT 300
                       SKIP_REGULAR_EXPRESSION "SKIPPED TEST\\(S\\)\n*$")
endforeach()

# These plant faults between the product's own files.
target_link_options(test_crypto_self_test PRIVATE
                    LINKER:--wrap=slv_mldsa_sign,--wrap=slv_mldsa_verify)
target_link_options(test_evidence_random_failure PRIVATE LINKER:--wrap=RAND_priv_bytes_ex)
# This one gives a name several addresses.
target_link_options(test_net_dial PRIVATE LINKER:--wrap=getaddrinfo)
