# Programs that the tests in this folder examine. They mean something only when they are compiled
# as the product is, so a sanitized build has none. The target `assurance` builds them all.
add_custom_target(assurance)

function(assurance_program name)
  add_executable(${name} EXCLUDE_FROM_ALL ${name}.c ${ARGN})
  target_link_libraries(${name} PRIVATE selvage_crypto)
  add_dependencies(assurance ${name})
endfunction()

# ML-DSA once more, with the same flags, and its marks turned into Valgrind's requests.
file(GLOB mldsa CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/crypto/mldsa/*.[cS])
assurance_program(timing_probe ${mldsa})
target_compile_definitions(timing_probe PRIVATE SLV_CHECK_SECRECY)
# Valgrind before 3.20 cannot read the DWARF 5 that Clang writes.
target_compile_options(timing_probe PRIVATE -gdwarf-4)
