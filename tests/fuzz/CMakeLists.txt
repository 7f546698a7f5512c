# Each of the two programs has all the targets. `replay` needs no libFuzzer.
get_property(modules GLOBAL PROPERTY SELVAGE_MODULES)

if(SELVAGE_FUZZ)
  # Only the product's edges count, and not those of its arithmetic: tracing them would take most
  # of the time, and they follow hashes, which no mutation can steer.
  add_compile_options(-fno-sanitize=fuzzer-no-link)
  file(GLOB_RECURSE arithmetic ${PROJECT_SOURCE_DIR}/src/crypto/mldsa/*.c)
  list(FILTER arithmetic EXCLUDE REGEX "/(hint|verify|private_key|public_key)\\.c$")
  set_property(SOURCE ${arithmetic} TARGET_DIRECTORY selvage_crypto APPEND
               PROPERTY COMPILE_OPTIONS -fno-sanitize=fuzzer-no-link)
else()
  add_compile_options(-O0 -U_FORTIFY_SOURCE) # optimising the harness costs more than it saves
endif()

file(GLOB harness CONFIGURE_DEPENDS harness/*.c)
file(GLOB targets CONFIGURE_DEPENDS targets/*.c)
add_library(fuzz_targets STATIC ${harness} ${targets})
target_include_directories(fuzz_targets PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(fuzz_targets PRIVATE
                           CAST_RECORDED="${PROJECT_SOURCE_DIR}/tests/recorded/receipts/")
target_link_libraries(fuzz_targets PUBLIC ${modules})
target_link_options(fuzz_targets PUBLIC LINKER:--wrap=slv_log)

add_executable(replay replay.c)
target_compile_definitions(replay PRIVATE CORPUS="${CMAKE_CURRENT_SOURCE_DIR}/corpus/")
target_link_libraries(replay PRIVATE fuzz_targets)
foreach(source ${targets})
  get_filename_component(name ${source} NAME_WE)
  add_test(NAME fuzz_${name} COMMAND replay ${name})
  set_tests_properties(fuzz_${name} PROPERTIES TIMEOUT 300)
endforeach()

# Only Clang can link it. It is declared in every build so that clang-tidy has its flags.
add_executable(fuzzer EXCLUDE_FROM_ALL fuzzer.c)
target_link_libraries(fuzzer PRIVATE fuzz_targets)
target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
