# selvage_protos(NAME LIBRARY...): the files in ./proto become C in the build folder, and the library
# selvage_NAME_proto. src/fabric/proto/gateway.proto is then "fabric/proto/gateway.pb-c.h", and
# other files import it as "fabric/proto/gateway.proto".
find_program(PROTOC_C protoc-c REQUIRED)

function(selvage_protos name)
  set(root ${PROJECT_SOURCE_DIR}/src)
  set(out ${PROJECT_BINARY_DIR}/generated)
  file(MAKE_DIRECTORY ${out})
  file(GLOB protos CONFIGURE_DEPENDS RELATIVE ${root} proto/*.proto)
  list(TRANSFORM protos PREPEND ${root}/ OUTPUT_VARIABLE inputs)
  list(TRANSFORM protos PREPEND ${out}/ OUTPUT_VARIABLE stems)
  list(TRANSFORM stems REPLACE "\\.proto$" ".pb-c.c" OUTPUT_VARIABLE sources)
  list(TRANSFORM stems REPLACE "\\.proto$" ".pb-c.h" OUTPUT_VARIABLE headers)
  add_custom_command(
    OUTPUT ${sources} ${headers}
    COMMAND ${PROTOC_C} --proto_path=${root} --c_out=${out} ${inputs}
    DEPENDS ${inputs}
    COMMENT "Generating the ${name} messages"
    VERBATIM)

  # The generator's code is not ours to keep free of warnings.
  add_library(selvage_${name}_proto STATIC ${sources})
  target_compile_options(selvage_${name}_proto PRIVATE -w)
  target_include_directories(selvage_${name}_proto SYSTEM PUBLIC ${out})
  target_link_libraries(selvage_${name}_proto PUBLIC PkgConfig::PROTOBUF_C ${ARGN})
endfunction()
