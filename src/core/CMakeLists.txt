smelt_layer(COLD PACKAGES libcrypto libutf8proc ALONE hash.cpp)
if(WIN32)
  target_link_libraries(smelt_core PRIVATE ${CMAKE_PREFIX_PATH}/lib/libiconv.a)
endif()
set_source_files_properties(version.cpp PROPERTIES COMPILE_DEFINITIONS SMELT_VERSION="${PROJECT_VERSION}")
# Parsing is most of the time that a glTF with many clips takes, and its lexer is all small calls.
set_source_files_properties(json.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
