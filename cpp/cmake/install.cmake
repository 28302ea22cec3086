# The component `cpp`: the headers, the lowest level built, and what `find_package(dmx)` reads.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

# An enclosing project installs dmx only if it asks for the component.
set(component COMPONENT cpp)
if(NOT PROJECT_IS_TOP_LEVEL)
  list(APPEND component EXCLUDE_FROM_ALL)
endif()
set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/dmx")

set_target_properties(dmx-${lowest} PROPERTIES EXPORT_NAME dmx)
install(TARGETS dmx-${lowest} EXPORT dmx-targets
        ARCHIVE ${component}
        INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(DIRECTORY cpp/include/dmx TYPE INCLUDE ${component})
install(FILES LICENSE TYPE DOC ${component})
install(EXPORT dmx-targets NAMESPACE dmx:: DESTINATION "${package_folder}" ${component})

# A program written for one release works with every later one.
write_basic_package_version_file(dmx-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cpp/cmake/dmx-config.cmake "${CMAKE_CURRENT_BINARY_DIR}/dmx-config-version.cmake"
        DESTINATION "${package_folder}" ${component})
