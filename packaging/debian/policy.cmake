# CPack runs this on the staged files, for what Debian wants otherwise than /usr/local does.

set(share "${CPACK_TEMPORARY_DIRECTORY}/usr/share")

file(GLOB pages "${share}/man/man1/*.1")
execute_process(COMMAND gzip --best --no-name ${pages} COMMAND_ERROR_IS_FATAL ANY)
file(RENAME "${share}/zsh/site-functions" "${share}/zsh/vendor-completions")
file(COPY "${CMAKE_CURRENT_LIST_DIR}/copyright" DESTINATION "${share}/doc/selvage"
     NO_SOURCE_PERMISSIONS)
