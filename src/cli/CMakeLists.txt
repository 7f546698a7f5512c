file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
get_property(modules GLOBAL PROPERTY SELVAGE_MODULES)
add_executable(selvage ${sources})
target_link_libraries(selvage PRIVATE ${modules})
set_target_properties(selvage PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# The tests start this program thousands of times, and the sanitizers' tables are slow to relocate.
if(SELVAGE_SANITIZE MATCHES address AND CMAKE_C_COMPILER_ID STREQUAL GNU)
  set_target_properties(selvage PROPERTIES POSITION_INDEPENDENT_CODE OFF)
  target_link_options(selvage PRIVATE -static-libasan -static-libubsan)
endif()
