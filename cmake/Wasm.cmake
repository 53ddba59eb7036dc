# The two WebAssembly programs, which share all their objects. Emscripten's optimiser is older than its compiler and
# cannot read all that it writes, so they are linked at -O1, which leaves the compiled code as it is.
set(host ${PROJECT_SOURCE_DIR}/web/host)
file(GLOB host_sources CONFIGURE_DEPENDS ${host}/*)

function(smelt_link_wasm target entry)
  set(bundle ${CMAKE_CURRENT_BINARY_DIR}/${entry}.js)
  add_custom_command(OUTPUT ${bundle}
    COMMAND ${PROJECT_SOURCE_DIR}/node_modules/.bin/esbuild ${host}/${entry}.ts --outfile=${bundle} --bundle --format=esm
      --platform=node --target=es2022 --log-level=warning --minify-identifiers
    DEPENDS ${host_sources})
  add_custom_target(${target}_host DEPENDS ${bundle})
  add_dependencies(${target} ${target}_host)
  set_target_properties(${target} PROPERTIES SUFFIX .mjs LINK_DEPENDS "${bundle};${host}/imports.js")
  target_link_options(${target} PRIVATE -O1 -g0 -Wl,--strip-all,--compress-relocations --extern-pre-js=${bundle} --js-library=${host}/imports.js
    -sMODULARIZE -sEXPORT_ES6 -sEXPORT_NAME=startWasm -sFILESYSTEM=0 -sALLOW_MEMORY_GROWTH -sMAXIMUM_MEMORY=4GB
    -sINITIAL_MEMORY=64MB -sSTACK_SIZE=8MB -Wno-pthreads-mem-growth ${ARGN})
endfunction()
