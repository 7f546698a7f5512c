cmake_minimum_required(VERSION 3.22)
project(selvage VERSION 1.0.0 LANGUAGES C)

option(SELVAGE_TESTS "Build the unit tests, if cmocka is installed" ON)
option(SELVAGE_WERROR "Treat warnings as errors" OFF)
option(SELVAGE_FUZZ "Build for libFuzzer, under ASan and UBSan; needs Clang" OFF)
set(SELVAGE_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")
if(SELVAGE_FUZZ)
  set(SELVAGE_SANITIZE address,undefined)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()

include(cmake/Flags.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Modules.cmake)
include(cmake/Protobuf.cmake)

# From the bottom up: a module links only to those before it.
foreach(module base crypto fabric evidence net client service audit enrol api
               services/signer services/registry services/guard services/proxy services/endorser
               services/gate tools/sandbox tools/demo tools/load tools/inspect tools/update report cli)
  add_subdirectory(src/${module})
endforeach()
include(cmake/Library.cmake)
include(cmake/Install.cmake)
include(cmake/Package.cmake)

add_subdirectory(bench EXCLUDE_FROM_ALL)

if(SELVAGE_TESTS)
  pkg_check_modules(CMOCKA IMPORTED_TARGET cmocka)
endif()
if(SELVAGE_TESTS AND CMOCKA_FOUND)
  enable_testing()
  add_subdirectory(tests/unit)
  add_subdirectory(tests/fuzz)
  if(NOT SELVAGE_SANITIZE)
    add_subdirectory(tests/assurance)
  endif()
endif()
