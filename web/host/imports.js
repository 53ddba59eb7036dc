// What the WebAssembly code imports, as a library for Emscripten's linker. src/platform/node/host.cpp calls it.
/* global addToLibrary, wasmMemory, smeltHost */
addToLibrary({
  smeltCallHost__sig: 'ppppp',
  smeltCallHost: (call, callSize, data, dataSize) =>
    smeltHost.call(new Uint8Array(wasmMemory.buffer, call, callSize), new Uint8Array(wasmMemory.buffer, data, dataSize)),
  smeltTakeReply__sig: 'vp',
  smeltTakeReply: (into) => smeltHost.takeReply(new Uint8Array(wasmMemory.buffer, into)),
});
