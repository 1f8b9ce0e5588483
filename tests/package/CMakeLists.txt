foreach(way install deb)
  add_test(NAME package.${way}
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check-installation ${way} ${PROJECT_BINARY_DIR})
  # Both write the build folder's install manifest.
  set_tests_properties(package.${way} PROPERTIES
                       TIMEOUT 600 SKIP_RETURN_CODE 77 RESOURCE_LOCK install_manifest)
endforeach()
