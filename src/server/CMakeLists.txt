smelt_layer(COLD PACKAGES re2 NATIVE_PACKAGES cpp-httplib ALONE native/http_server.cpp)


# Only the inspector and the transcoders need npm.
find_program(SMELT_NPM npm)
include(CMakeDependentOption)
cmake_dependent_option(SMELT_INSPECTOR "Build the inspector and the transcoders into the program" ON "SMELT_NPM;PROJECT_IS_TOP_LEVEL" OFF)
if(NOT SMELT_INSPECTOR)
  message(STATUS "Building without the inspector, which needs npm")
  return()
endif()

# pages.cpp takes in the inspector's bundle, and the transcoders from their npm packages.
set(inspector ${PROJECT_SOURCE_DIR}/web/inspector)
set(modules ${PROJECT_SOURCE_DIR}/node_modules)
set(basis ${modules}/three/examples/jsm/libs/basis/basis_transcoder)
set(ktx ${modules}/pixi.js/transcoders/ktx/libktx)
set(bundle ${CMAKE_CURRENT_BINARY_DIR}/inspector.js ${CMAKE_CURRENT_BINARY_DIR}/inspector.css)
file(GLOB web_sources CONFIGURE_DEPENDS ${inspector}/* ${PROJECT_SOURCE_DIR}/web/runtime/src/*)
set(pages ${bundle} ${inspector}/index.html ${inspector}/icon.svg ${basis}.js ${basis}.wasm ${ktx}.js ${ktx}.wasm)
if(EMSCRIPTEN)
  file(MAKE_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/pages)
  set(result ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/pages/inspector.js)
  set(deliver ${CMAKE_COMMAND} -E copy ${pages} ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/pages)
else()
  set(result ${CMAKE_CURRENT_BINARY_DIR}/embedded.cpp)
  set(deliver node scripts/embed.mjs ${result} ${pages})
endif()
add_custom_command(OUTPUT ${result} BYPRODUCTS ${bundle}
  COMMAND bash -c "source scripts/packages.sh && install_npm_packages ."
  COMMAND ${modules}/.bin/esbuild inspector=${inspector}/main.tsx --outdir=${CMAKE_CURRENT_BINARY_DIR}
    --bundle --minify --format=esm --target=es2022 --log-level=warning
  COMMAND ${deliver}
  DEPENDS ${web_sources} ${PROJECT_SOURCE_DIR}/package-lock.json ${PROJECT_SOURCE_DIR}/scripts/embed.mjs
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
  COMMENT "Bundling the inspector"
  VERBATIM)
target_sources(smelt_server PRIVATE ${result})
set_source_files_properties(${result} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
set_source_files_properties(pages.cpp PROPERTIES COMPILE_DEFINITIONS SMELT_INSPECTOR)
