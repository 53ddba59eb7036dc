# ThreadSanitizer excludes the other sanitizers, and a sanitized archive links into no ordinary program.
if(CMAKE_BUILD_TYPE STREQUAL "Sanitize")
  return()
endif()

set(src ${PROJECT_SOURCE_DIR}/src)
add_executable(cache_threads cache_threads.cpp
  ${src}/assembly/outfit_cache.cpp ${src}/assembly/outfit_request.cpp ${src}/platform/error.cpp ${src}/core/report.cpp)
target_include_directories(cache_threads PRIVATE ${src} ${PROJECT_SOURCE_DIR}/include)
target_compile_options(cache_threads PRIVATE -fsanitize=thread -g1)
target_link_options(cache_threads PRIVATE -fsanitize=thread)
target_link_libraries(cache_threads PRIVATE fmt::fmt)
# GCC 12's sanitizer cannot start under the widest address randomisation, so that is turned off where it may be.
add_test(NAME OutfitCache.PassesThreadSanitizer COMMAND sh -c
  "if setarch -R true 2>/dev/null; then exec setarch -R \"$0\"; else exec \"$0\"; fi" $<TARGET_FILE:cache_threads>)

add_test(NAME Library.ProgramsBuildAgainstTheInstalledPackage
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check_install ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})
set_tests_properties(OutfitCache.PassesThreadSanitizer Library.ProgramsBuildAgainstTheInstalledPackage
  PROPERTIES TIMEOUT 600)

add_executable(skinned_vertices skinned_vertices.cpp)
target_link_libraries(skinned_vertices PRIVATE smelt_io smelt_playback smelt_maths)

# Never built here: these give clang-tidy the flags for those programs.
add_library(installed_programs OBJECT EXCLUDE_FROM_ALL encode.cpp release_0_1.cpp
  ${PROJECT_SOURCE_DIR}/examples/wardrobe/wardrobe.cpp)
target_include_directories(installed_programs PRIVATE ${PROJECT_SOURCE_DIR}/include)
