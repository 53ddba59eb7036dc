// Follows Emscripten's code in smelt.mjs. Its threads load the same file, and start by themselves.
/* global smeltHost, startWasm */
smeltHost.start(startWasm);
