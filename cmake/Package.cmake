# The Debian package, which `make package` leaves in the build folder.

set(SELVAGE_MAINTAINER "The Selvage project" CACHE STRING "The package's Maintainer field")
set(debian ${PROJECT_SOURCE_DIR}/packaging/debian)

set(CPACK_GENERATOR DEB)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PACKAGE_CONTACT ${SELVAGE_MAINTAINER})
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "post-quantum signatures for unmodified Hyperledger Fabric")
set(CPACK_PACKAGE_DESCRIPTION
    "Selvage seals each Fabric transaction with ML-DSA (FIPS 204). This package has
the signer, the registry, the guard, the proxy, the endorser, the gate and
the auditor with their systemd units, the C library with its headers, and
a launcher for a local test network.")
set(CPACK_STRIP_FILES ON)
set(CPACK_PRE_BUILD_SCRIPTS ${debian}/policy.cmake)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION net)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "bash-completion, golang-go")
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${debian}/postinst ${debian}/prerm ${debian}/postrm
                                       ${debian}/triggers)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
include(CPack)
