# What `make install` and the Debian package hold. docs/install.md lists it.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(CMAKE_SKIP_INSTALL_ALL_DEPENDENCY ON) # or CPack would have Make build the tests too
set(packaging ${PROJECT_SOURCE_DIR}/packaging)
set(share ${CMAKE_INSTALL_DATADIR})
set(cmake_files ${CMAKE_INSTALL_LIBDIR}/cmake/selvage)

install(TARGETS selvage)
install(TARGETS libselvage EXPORT selvage INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/selvage TYPE INCLUDE)
install(EXPORT selvage NAMESPACE selvage:: FILE selvage-config.cmake DESTINATION ${cmake_files})
write_basic_package_version_file(selvage-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/selvage-config-version.cmake DESTINATION ${cmake_files})

install(DIRECTORY docs/ TYPE DOC)
install(FILES ${packaging}/selvage-net.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${packaging}/completion/selvage.bash RENAME selvage
        DESTINATION ${share}/bash-completion/completions)
install(FILES ${packaging}/completion/selvage.zsh RENAME _selvage
        DESTINATION ${share}/zsh/site-functions)
install(FILES ${packaging}/completion/selvage.fish DESTINATION ${share}/fish/vendor_completions.d)
install(FILES ${packaging}/systemd/sysusers.conf RENAME selvage.conf DESTINATION lib/sysusers.d)

# The launcher keeps the checkout's layout, and so finds its parts and the chaincode's source.
install(DIRECTORY network/lib network/config DESTINATION ${share}/selvage/network)
install(PROGRAMS network/net DESTINATION ${share}/selvage/network)
install(DIRECTORY network/builder DESTINATION ${share}/selvage/network
        FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE
                         WORLD_READ WORLD_EXECUTE)
install(DIRECTORY examples/asset-chaincode examples/c DESTINATION ${share}/selvage/examples
        FILES_MATCHING REGEX "\\.(c|go|mod|md)$")

install(CODE "
  set(packaging [[${packaging}]])
  set(version ${PROJECT_VERSION})
  set(bindir [[${CMAKE_INSTALL_BINDIR}]])
  set(libdir [[${CMAKE_INSTALL_LIBDIR}]])
  set(includedir [[${CMAKE_INSTALL_INCLUDEDIR}]])
  set(datadir [[${CMAKE_INSTALL_DATADIR}]])
  set(mandir [[${CMAKE_INSTALL_MANDIR}]])
  set(program [[$<TARGET_FILE:selvage>]])")
install(SCRIPT cmake/InstallGenerated.cmake)
