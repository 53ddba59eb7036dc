# Sourced by scripts/release: installs each target's tools, and sets the variables that describe it.
#   CC, CXX, AR   the tools
#   flags         for all that is compiled, C and C++
#   sse2_flags    for a library whose SSE2 code Emscripten is to turn into WebAssembly's own vectors
#   link_flags    for what is linked
#   runtime_notices  the licences of what the compiler links in
#   cmake_target  arguments that tell a library's CMake project of all that, and `own_cmake_target` those for smelt's

targets=(linux-x64 linux-arm64 windows-x64 wasm)

# conda_tools NAME PACKAGE...: installs them once, in $cache/tools/NAME, and sets `tools` to that folder.
conda_tools() {
  tools=$cache/tools/$1
  [[ -f $tools/installed && $(<"$tools/installed") == "${*:2}" ]] && return 0
  if ! command -v micromamba >/dev/null; then
    echo "this target's compiler comes from conda-forge: install micromamba, with which this script fetches it" >&2
    return 1
  fi
  echo "smelt needs these packages from conda-forge and will install them now, in $tools: ${*:2}" >&2
  rm -rf "$tools"
  micromamba create --yes --quiet --prefix "$tools" --override-channels --channel conda-forge "${@:2}" >&2
  echo "${*:2}" >"$tools/installed"
}

gnu_tools() {
  CC=$1-gcc${2:-} CXX=$1-g++${2:-} AR=$1-ar
}

# Debian's own libstdc++ needs a newer glibc than 2.28, so the compiler comes with the sysroot.
linux_target() {
  conda_tools "$target" "gxx_impl_linux-$2=$3" "sysroot_linux-$2=2.28"
  gnu_tools "$tools/bin/$1-conda-linux-gnu"
  # conda's compiler would have every program look for its libraries in this folder first, on the user's machine too.
  sed -i 's/%{!static:-rpath [^}]*}//' "$tools"/lib/gcc/*/*/specs
  flags+=(-fPIC -pthread)
  runtime_notices=("$tools"/share/licenses/gcc/RUNTIME.LIBRARY.EXCEPTION)
  link_flags=(-static-libstdc++ -static-libgcc -Wl,--gc-sections -s)
  cmake_target=(-DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR="$1")
}

choose_target() {
  target=$1
  # Fused multiplies and the sign of `char` differ between CPUs, and would reach the output.
  flags=(-ffp-contract=off -fsigned-char -fno-math-errno -fvisibility=hidden -ffunction-sections -fdata-sections)
  sse2_flags=()
  case $target in
    linux-x64) linux_target x86_64 64 12.4 ;;
    linux-arm64) linux_target aarch64 aarch64 14.3 ;;
    windows-x64)
      install_missing g++-mingw-w64-x86-64-posix
      gnu_tools x86_64-w64-mingw32 -posix
      # g++ does not align the stack for AVX on Windows, so the assembler takes the demand out of its moves.
      # It also keeps values in registers that its own copy of an inline function spares, though the linker may take
      # another file's copy.
      # MinGW's inline float functions would go round the maths that all targets share.
      flags=(-ffp-contract=off -fno-math-errno -Wa,-muse-unaligned-vector-move,-mbig-obj -D__CRT__NO_INLINE
        -D_WIN32_WINNT=0x0A00 -fno-ipa-ra)
      runtime_notices=(/usr/share/doc/{gcc-mingw-w64-base,mingw-w64-common}/copyright)
      link_flags=(-static -Wl,--gc-sections,--stack,8388608 -s)
      cmake_target=(-DCMAKE_SYSTEM_NAME=Windows -DCMAKE_SYSTEM_PROCESSOR=x86_64
        -DCMAKE_RC_COMPILER=x86_64-w64-mingw32-windres)
      ;;
    wasm)
      conda_tools emscripten emscripten=4.0.9
      emscripten=$(echo "$tools"/lib/emscripten-*)
      export EM_CACHE=$cache/wasm/system
      # emcc takes longer to start than most files take to compile, so the libraries get its compiler and flags directly.
      CC=$tools/bin/clang CXX=$tools/bin/clang++ AR=$tools/bin/llvm-ar
      flags+=(-pthread -msimd128 -fwasm-exceptions)
      own_cmake_target=(--toolchain "$emscripten/cmake/Modules/Platform/Emscripten.cmake" -DCMAKE_{C,CXX}_FLAGS="${flags[*]}")
      "$emscripten/embuilder" build sysroot 2>/dev/null
      read -ra flags < <("$emscripten/em++" --cflags "${flags[@]}" | sed 's/-Xclang -iwithsysroot/-isystem=/g')
      runtime_notices=("$emscripten"/{LICENSE,system/lib/{libcxx,libcxxabi,libunwind,compiler-rt}/LICENSE.TXT})
      link_flags=() sse2_flags=(-D__SSE__ -D__SSE2__)
      cmake_target=(-DCMAKE_SYSTEM_NAME=Generic -DCMAKE_SYSTEM_PROCESSOR=wasm32 -DCMAKE_TRY_COMPILE_TARGET_TYPE=STATIC_LIBRARY
        -DCMAKE_AR="$AR" -DCMAKE_RANLIB="$tools/bin/llvm-ranlib" -DUNIX=ON)
      ;;
    *) echo "\"$target\" is no target; there are ${targets[*]}" >&2 && return 2 ;;
  esac
  prefix=$cache/$target/prefix
  local common=(-G Ninja -DCMAKE_BUILD_TYPE=Release -DCMAKE_FIND_ROOT_PATH="$prefix" -DCMAKE_PREFIX_PATH="$prefix"
    -DCMAKE_FIND_ROOT_PATH_MODE_{LIBRARY,INCLUDE,PACKAGE}=ONLY)
  cmake_target+=(-DCMAKE_C_COMPILER="$CC" -DCMAKE_CXX_COMPILER="$CXX" -DCMAKE_{C,CXX}_FLAGS="${flags[*]}")
  [[ $target == wasm ]] || own_cmake_target=("${cmake_target[@]}")
  cmake_target+=("${common[@]}")
  own_cmake_target+=("${common[@]}" -DCMAKE_{EXE,SHARED}_LINKER_FLAGS="${link_flags[*]}" -DSMELT_TARGET="$target")
  export PKG_CONFIG_LIBDIR=$prefix/lib/pkgconfig PKG_CONFIG_PATH=
}
