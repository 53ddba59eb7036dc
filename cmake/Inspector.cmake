# Only the inspector and the transcoders need npm.
find_program(SMELT_NPM npm)
include(CMakeDependentOption)
cmake_dependent_option(SMELT_INSPECTOR "Build the inspector and the transcoders into the program" ON "SMELT_NPM;PROJECT_IS_TOP_LEVEL" OFF)
if(NOT SMELT_INSPECTOR)
  message(STATUS "Building without the inspector, which needs npm")
  return()
endif()

# The server takes in the inspector's bundle, and the transcoders from their npm packages. This step stands before the
# layers so that it starts first: otherwise one core would idle while the server waits for npm.
set(folder ${PROJECT_BINARY_DIR}/inspector)
set(inspector ${PROJECT_SOURCE_DIR}/web/inspector)
set(modules ${PROJECT_SOURCE_DIR}/node_modules)
set(basis ${modules}/three/examples/jsm/libs/basis/basis_transcoder)
set(ktx ${modules}/pixi.js/transcoders/ktx/libktx)
set(bundle ${folder}/inspector.js ${folder}/inspector.css)
file(GLOB web_sources CONFIGURE_DEPENDS ${inspector}/* ${PROJECT_SOURCE_DIR}/web/runtime/src/*)
set(pages ${bundle} ${inspector}/index.html ${inspector}/icon.svg ${basis}.js ${basis}.wasm ${ktx}.js ${ktx}.wasm)
if(EMSCRIPTEN)
  file(MAKE_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/pages)
  set(SMELT_PAGES ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/pages/inspector.js)
  set(deliver ${CMAKE_COMMAND} -E copy ${pages} ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/pages)
else()
  set(SMELT_PAGES ${folder}/embedded.cpp)
  set(deliver node scripts/embed.mjs ${SMELT_PAGES} ${pages})
endif()
add_custom_command(OUTPUT ${SMELT_PAGES} BYPRODUCTS ${bundle}
  COMMAND bash -c "source scripts/packages.sh && install_npm_packages ."
  COMMAND ${modules}/.bin/esbuild inspector=${inspector}/main.tsx --outdir=${folder}
    --bundle --minify --format=esm --target=es2022 --log-level=warning
  COMMAND ${deliver}
  DEPENDS ${web_sources} ${PROJECT_SOURCE_DIR}/package-lock.json ${PROJECT_SOURCE_DIR}/scripts/embed.mjs
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
  COMMENT "Bundling the inspector"
  VERBATIM)
add_custom_target(smelt_pages DEPENDS ${SMELT_PAGES})
