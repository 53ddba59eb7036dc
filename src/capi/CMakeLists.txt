smelt_layer(COLD)

if(EMSCRIPTEN)
  # For browsers: without threads, it needs no cross-origin isolation, and as one file, no help from a bundler.
  add_executable(smelt_browser browser/commands.cpp browser/zstd_pool.cpp)
  set_target_properties(smelt_browser PROPERTIES OUTPUT_NAME smelt-browser)
  target_link_libraries(smelt_browser PRIVATE smelt_capi smelt_maths)
  set(calls new free set_progress set_files run cancel report)
  list(TRANSFORM calls PREPEND _smelt_job_)
  list(JOIN calls , calls)
  smelt_link_wasm(smelt_browser browser -no-pthread --no-entry -sENVIRONMENT=web,worker -sSINGLE_FILE -sALLOW_TABLE_GROWTH
    -sEXPORTED_FUNCTIONS=${calls},_malloc,_free -sEXPORTED_RUNTIME_METHODS=addFunction,removeFunction,HEAPU8)
elseif(NOT CMAKE_BUILD_TYPE MATCHES Sanitize)
  add_library(smelt_shared SHARED $<TARGET_OBJECTS:smelt_capi>)
  add_library(smelt::c ALIAS smelt_shared)
  set_target_properties(smelt_shared PROPERTIES OUTPUT_NAME smelt ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib LINKER_LANGUAGE CXX)
  target_include_directories(smelt_shared INTERFACE ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(smelt_shared PRIVATE smelt_cli smelt_maths)
  if(WIN32)
    set_target_properties(smelt_shared PROPERTIES PREFIX "")
  else()
    # Its threads stay, so it must never be unloaded.
    file(CONFIGURE OUTPUT exports.map CONTENT "{ global: smelt_*; local: *; };\n")
    target_link_options(smelt_shared PRIVATE LINKER:--version-script=${CMAKE_CURRENT_BINARY_DIR}/exports.map,-z,nodelete)
  endif()
endif()
