find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

# Test code is not worth optimising: compiling it takes far longer than running it.
add_compile_options(-O0 -Wall)

# The builders are not batched, so that a program links only those that it calls, and needs only their layers.
file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support STATIC ${support_sources})
smelt_sanitize(test_support)
target_include_directories(test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(test_support PUBLIC GTest::gtest_main GTest::gmock rapidcheck smelt_core)

# A test program links its namesake in src/ and the rows below that, so it can be built without the rest. These link
# other layers instead, as does a folder without a namesake, which gets all that is below the command line.
set(layers_of_assembly commands)
set(layers_of_avatar retarget)
set(layers_of_formats_gltf formats_gltf geometry)
set(layers_of_formats_unity retarget)
set(layers_of_geometry bake)
set(layers_of_model formats_gltf)
set(layers_of_packs_unreal commands)
set(layers_of_project commands)
set(layers_of_retarget commands)
set(layers_of_structure core)

# The tests of code that reads input, which every run of scripts/test repeats under the sanitizers.
set(input_folders "/(core|image|audio|model|formats/.*|assembly|packs/.*|cache|project|fuzz)$")
add_custom_target(input_tests)

# Each folder of *_test.cpp files is one program: tests/formats/gltf is test_gltf.
file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS *_test.cpp)
list(TRANSFORM test_sources REPLACE "/[^/]+$" "" OUTPUT_VARIABLE folders)
list(REMOVE_DUPLICATES folders)
foreach(folder IN LISTS folders)
  cmake_path(GET folder FILENAME name)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(test_${name} ${sources})
  smelt_batch(test_${name})
  smelt_sanitize(test_${name})
  file(RELATIVE_PATH layers ${CMAKE_CURRENT_SOURCE_DIR} ${folder})
  string(REPLACE / _ layers ${layers})
  if(DEFINED layers_of_${layers})
    set(layers ${layers_of_${layers}})
  elseif(NOT TARGET smelt_${layers})
    set(layers commands)
  endif()
  list(TRANSFORM layers PREPEND smelt_)
  target_link_libraries(test_${name} PRIVATE test_support smelt_maths ${layers})
  set(label other)
  if(folder MATCHES "${input_folders}")
    set(label input)
    add_dependencies(input_tests test_${name})
  endif()
  gtest_discover_tests(test_${name} DISCOVERY_MODE PRE_TEST
    PROPERTIES TIMEOUT 600 ENVIRONMENT RC_PARAMS=seed=1 LABELS ${label})
endforeach()
add_dependencies(test_cli smelt)

add_subdirectory(fuzz/fuzzer)
add_subdirectory(library)
