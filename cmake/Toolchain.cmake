set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# A generated source would else wait until every lower layer is compiled.
set(CMAKE_OPTIMIZE_DEPENDENCIES ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

# g++ fuses multiplies and adds where the CPU can, which would make output depend on the CPU.
add_compile_options(-ffp-contract=off -fno-math-errno -fsigned-char)
if(NOT EMSCRIPTEN AND NOT WIN32 AND NOT CMAKE_BUILD_TYPE MATCHES Sanitize)
  # The program and the shared library are made of the same objects.
  add_compile_options(-fPIC -fno-semantic-interposition)
endif()
# By default g++ collects its garbage from 128 MB on, which takes a tenth of a batch's time and frees little.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:--param=ggc-min-heapsize=786432>)
# The default linker stays: programs run right after they are linked, and one from mold can still be "Text file busy".
add_link_options($<$<PLATFORM_ID:Linux>:LINKER:--as-needed>)

find_program(CCACHE ccache)
if(CCACHE AND PROJECT_IS_TOP_LEVEL)
  # Relative paths let checkouts in different folders share one cache.
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} CCACHE_NOHASHDIR=1
    CCACHE_SLOPPINESS=pch_defines,time_macros ${CCACHE})
endif()

find_package(PkgConfig REQUIRED)

# Most of a small file's compile time goes to other libraries' headers and templates, which a unity batch pays once.
# A private name must therefore be unique within its folder. Further arguments name the files that stay out of batches.
function(smelt_batch target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${SMELT_UNITY} UNITY_BUILD_BATCH_SIZE 16)
  if(ARGN)
    set_source_files_properties(${ARGN} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  endif()
endfunction()

if(CMAKE_BUILD_TYPE STREQUAL "ThreadSanitize")
  include(${CMAKE_CURRENT_LIST_DIR}/ThreadSanitize.cmake)
endif()
if(CMAKE_BUILD_TYPE STREQUAL "Sanitize")
  include(${CMAKE_CURRENT_LIST_DIR}/Sanitize.cmake)
else()
  function(smelt_sanitize target)
  endfunction()
endif()
