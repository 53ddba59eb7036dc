smelt_find(CLI11 CLI11::CLI11)
smelt_layer(COLD LIBRARIES CLI11::CLI11 ALONE commands.cpp)
add_executable(smelt main.cpp)
target_link_libraries(smelt PRIVATE smelt_cli smelt_maths)

if(EMSCRIPTEN)
  # `main` gets a thread of its own, which leaves Node's free for sockets, file events and signals.
  smelt_link_wasm(smelt node -sENVIRONMENT=node -sPROXY_TO_PTHREAD -sEXIT_RUNTIME -sDEFAULT_PTHREAD_STACK_SIZE=4MB
    -sEXPORTED_FUNCTIONS=_main,_smeltInterrupt --extern-post-js=${PROJECT_SOURCE_DIR}/web/host/start.js)
  add_custom_command(TARGET smelt POST_BUILD
    COMMAND sed -i "1i#!/usr/bin/env node" $<TARGET_FILE:smelt> COMMAND chmod +x $<TARGET_FILE:smelt> VERBATIM)
endif()
