# libselvage: the functions of include/selvage, and only the objects that they need.

file(GLOB public_headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/selvage/*.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${public_headers})
set(public_functions)
foreach(header ${public_headers})
  file(READ ${header} text)
  string(REGEX MATCHALL "\nSLV_API[^(]*[ *\n]slv_[a-z0-9_]+\\(" declarations "${text}")
  list(TRANSFORM declarations REPLACE "^.*[ *\n](slv_[a-z0-9_]+)\\($" "LINKER:-u,\\1")
  list(APPEND public_functions ${declarations})
endforeach()

add_library(libselvage SHARED ${PROJECT_SOURCE_DIR}/src/evidence/seal_api.c)
target_include_directories(libselvage PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(libselvage PRIVATE selvage_evidence)
target_link_options(libselvage PRIVATE ${public_functions})
set_target_properties(libselvage PROPERTIES OUTPUT_NAME selvage VERSION ${PROJECT_VERSION}
                                            SOVERSION ${PROJECT_VERSION_MAJOR})
add_dependencies(selvage libselvage)
