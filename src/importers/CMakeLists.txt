smelt_layer(COLD PACKAGES pugixml re2)

get_property(versions GLOBAL PROPERTY SMELT_LIBRARY_VERSIONS)
list(JOIN versions "\n" versions)
file(CONFIGURE OUTPUT library_versions.txt CONTENT "${versions}\n")
file(GLOB_RECURSE code CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/*.cpp ${PROJECT_SOURCE_DIR}/src/*.h)
add_custom_command(OUTPUT code_digests.cpp
  COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR}/src -DLIBRARIES=library_versions.txt
    -DOUTPUT=${CMAKE_CURRENT_BINARY_DIR}/code_digests.cpp -P ${PROJECT_SOURCE_DIR}/cmake/CodeDigests.cmake
  DEPENDS ${code} ${CMAKE_CURRENT_BINARY_DIR}/library_versions.txt ${PROJECT_SOURCE_DIR}/cmake/CodeDigests.cmake
  COMMENT "Hashing the baking code"
  VERBATIM)
target_sources(smelt_importers PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/code_digests.cpp)
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/code_digests.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
