# selvage_module(NAME LIBRARY...): the C files under the current folder become selvage_NAME.
function(selvage_module name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
  add_library(selvage_${name} STATIC ${sources})
  target_include_directories(selvage_${name} PUBLIC ${PROJECT_SOURCE_DIR}/include
                                                    ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(selvage_${name} PUBLIC ${ARGN})
  set_property(GLOBAL APPEND PROPERTY SELVAGE_MODULES selvage_${name})
endfunction()
