# libselvage: the functions of include/selvage, and only the objects that they need.

set(exports ${PROJECT_SOURCE_DIR}/packaging/libselvage.map)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${exports})
file(READ ${exports} text)
string(REGEX MATCHALL "slv_[a-z0-9_]+" public_functions "${text}")
list(TRANSFORM public_functions PREPEND "LINKER:-u,")

add_library(libselvage SHARED ${PROJECT_SOURCE_DIR}/src/api/seal.c)
target_include_directories(libselvage PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(libselvage PRIVATE selvage_api)
target_link_options(libselvage PRIVATE ${public_functions} LINKER:--version-script=${exports}
                    LINKER:--gc-sections)
set_target_properties(
  libselvage PROPERTIES OUTPUT_NAME selvage EXPORT_NAME selvage LINK_DEPENDS ${exports}
                        VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
add_dependencies(selvage libselvage)
