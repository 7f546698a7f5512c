# The language, the warnings and the hardening that all of Selvage is built with.

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo)
endif()
# Without NDEBUG: an assertion guards against our own bugs in every build.
set(CMAKE_C_FLAGS_RELWITHDEBINFO "-O2 -g")
set(CMAKE_C_FLAGS_RELEASE "-O2")

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_definitions(_GNU_SOURCE SLV_VERSION="${PROJECT_VERSION}")
add_compile_options(
  -Wall -Wextra -Wconversion -Wshadow -Wformat=2 -Wvla -Wundef
  -Wstrict-prototypes -Wmissing-prototypes)
# Clang does not read the comments that mark uthash's own cases as falling through.
add_compile_options($<$<C_COMPILER_ID:GNU>:-Wimplicit-fallthrough>)
# Valgrind before 3.20 cannot read the DWARF 5 that Clang writes.
add_compile_options($<$<C_COMPILER_ID:Clang>:-fdebug-default-version=4>)
if(SELVAGE_WERROR)
  add_compile_options(-Werror)
endif()

# Not -ftrivial-auto-var-init: it would hide uninitialised reads from Valgrind, and clear ML-DSA's
# large buffers on every call.
add_compile_options(-fstack-protector-strong -fstack-clash-protection)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  add_compile_options(-fcf-protection=full)
elseif(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  add_compile_options(-mbranch-protection=standard)
endif()
include(CheckPIESupported)
check_pie_supported()
add_link_options(LINKER:-z,relro,-z,now,-z,noexecstack LINKER:--as-needed)

if(SELVAGE_SANITIZE)
  # Line tables are all that a sanitizer's report needs, and are quicker to write and to link.
  add_compile_options(-fsanitize=${SELVAGE_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer -O1 -g1)
  add_link_options(-fsanitize=${SELVAGE_SANITIZE})
elseif(NOT CMAKE_BUILD_TYPE STREQUAL Debug)
  # Level 3 also checks sizes that are known only at run time. It needs GCC 12 or Clang 9.
  if(CMAKE_C_COMPILER_ID STREQUAL GNU AND CMAKE_C_COMPILER_VERSION VERSION_LESS 12)
    add_compile_options(-U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2)
  else()
    add_compile_options(-U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=3)
  endif()
endif()
