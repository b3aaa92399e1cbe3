# Installs the headers, the library and the files that find_package(lanewise) reads.
include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/lanewise)
get_target_property(LANEWISE_LIBRARY_TYPE lanewise TYPE)

install(TARGETS lanewise EXPORT lanewise-targets)
install(DIRECTORY include/ TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)
install(EXPORT lanewise-targets NAMESPACE lanewise:: DESTINATION ${package_folder})

configure_file(cmake/lanewise-config.cmake.in lanewise-config.cmake @ONLY)
write_basic_package_version_file(lanewise-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/lanewise-config.cmake ${PROJECT_BINARY_DIR}/lanewise-config-version.cmake
  DESTINATION ${package_folder})
