# Runs while installing, when the prefix is known, and writes straight to the destination. One build
# thus serves every prefix, and an install by root leaves nothing in the build folder.

cmake_policy(VERSION 3.22)
get_filename_component(prefix "${CMAKE_INSTALL_PREFIX}/." ABSOLUTE)
foreach(folder bindir libdir includedir datadir mandir)
  cmake_path(ABSOLUTE_PATH ${folder} BASE_DIRECTORY "${prefix}")
endforeach()

# Lists PATH in the manifest, makes its folder, and sets `staged` to where it goes.
macro(announce path)
  set(staged "$ENV{DESTDIR}${path}")
  message(STATUS "Installing: ${staged}")
  list(APPEND CMAKE_INSTALL_MANIFEST_FILES "${path}")
  cmake_path(GET staged PARENT_PATH parent)
  file(MAKE_DIRECTORY "${parent}")
endmacro()

macro(fill template path)
  announce("${path}")
  configure_file("${packaging}/${template}" "${staged}" @ONLY NO_SOURCE_PERMISSIONS)
endmacro()

announce("${mandir}/man1/selvage.1")
execute_process(COMMAND "${program}" reference --man OUTPUT_FILE "${staged}"
                COMMAND_ERROR_IS_FATAL ANY)

announce("${bindir}/selvage-net")
file(RELATIVE_PATH launcher "${bindir}" "${datadir}/selvage/network/net")
file(CREATE_LINK "${launcher}" "${staged}" SYMBOLIC)

foreach(folder libdir includedir)
  string(REPLACE " " "\\ " escaped_${folder} "${${folder}}")
endforeach()
fill(selvage.pc.in "${libdir}/pkgconfig/selvage.pc")

file(READ "${packaging}/systemd/hardening.conf" hardening)
foreach(unit signer registry guard@ proxy@ endorser@ gate@ audit@)
  fill(systemd/selvage-${unit}.service.in "${prefix}/lib/systemd/system/selvage-${unit}.service")
endforeach()
