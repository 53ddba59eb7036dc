# The `asan` preset: one tree, compiled by clang, serves both the tests and the fuzzer. It is a second compile of
# everything, so it is made cheap: little optimisation, one SIMD target, batches, and common headers parsed once.
#
# Other libraries' templates are most of the unoptimised code. They stay uninstrumented: libstdc++ checks its own
# bounds, and what they return is checked where smelt uses it.
set(ignored ${PROJECT_BINARY_DIR}/sanitize_ignored.txt)
file(CONFIGURE OUTPUT ${ignored} CONTENT "src:*/include/c++/*\nsrc:/usr/include/{nlohmann,fmt,gtest,gmock,CLI,rapidcheck,eigen3}/*\n")
# Coverage goes by mangled name, and theirs would only distract the fuzzer.
set(uncovered ${PROJECT_BINARY_DIR}/coverage_ignored.txt)
file(CONFIGURE OUTPUT ${uncovered} CONTENT "fun:_Z{,N,NK,NR,NKR}{St,Sa,9__gnu_cxx,8nlohmann,3fmt,3glm}*\n")
add_compile_options(-O0 -gline-tables-only -w -march=haswell -maes -fsanitize-ignorelist=${ignored}
  -fsanitize=address,undefined -fno-sanitize=vptr,function -fno-sanitize-recover=all
  "SHELL:-Xclang -fno-pch-timestamp")
# With nlohmann's C++20 operators, clang refuses `text == json`, which g++ takes.
add_compile_definitions(_GLIBCXX_ASSERTIONS HWY_COMPILE_ONLY_STATIC FMT_SHARED JSON_HAS_THREE_WAY_COMPARISON=0)
add_link_options(-fsanitize=address,undefined)

file(CONFIGURE OUTPUT sanitize_headers.cpp CONTENT "")
add_library(sanitize_headers OBJECT ${PROJECT_BINARY_DIR}/sanitize_headers.cpp)
target_precompile_headers(sanitize_headers PRIVATE
  <algorithm> <atomic> <chrono> <condition_variable> <filesystem> <functional> <map> <mutex> <numeric> <optional>
  <random> <set> <span> <unordered_map> <variant> <fmt/format.h> <glm/glm.hpp> <glm/gtc/quaternion.hpp>
  <nlohmann/json.hpp> <gmock/gmock.h>)

# Code that reads input, whose coverage guides the fuzzer.
set(SMELT_PARSER_FOLDERS "/src/(core|formats|model|assembly|packs|cache|config)(/|$)")
set(SMELT_PARSERS "/(codec|png|png_plain|psd|stb_formats|tiff|jpeg|webp|ktx2|basis_huffman|basis_lz_reader|uastc/block|decode_texture|rig_files)\\.cpp$")
# Loops over texels, which the tests could not wait for without optimisation.
set(SMELT_KERNELS "/src/texture/(uastc|etc1s)|/src/image/(resample|pixels|alpha)")

function(smelt_sanitize target)
  target_precompile_headers(${target} REUSE_FROM sanitize_headers)
  # glibc needs no -pthread, and clang refuses precompiled headers to a file that alone has it.
  get_target_property(libraries ${target} LINK_LIBRARIES)
  list(FILTER libraries INCLUDE REGEX "^PkgConfig::")
  foreach(library IN LISTS libraries)
    get_property(options TARGET ${library} PROPERTY INTERFACE_COMPILE_OPTIONS)
    list(REMOVE_ITEM options -pthread)
    set_property(TARGET ${library} PROPERTY INTERFACE_COMPILE_OPTIONS ${options})
  endforeach()
  set(coverage -fsanitize-coverage=inline-8bit-counters,pc-table,trace-cmp -fsanitize-coverage-ignorelist=${uncovered})
  if(CMAKE_CURRENT_SOURCE_DIR MATCHES "${SMELT_PARSER_FOLDERS}")
    target_compile_options(${target} PRIVATE ${coverage})
    return()
  endif()
  # A file with options of its own stays out of the batches.
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    if(source MATCHES "${SMELT_PARSERS}")
      set_property(SOURCE ${source} APPEND PROPERTY COMPILE_OPTIONS ${coverage})
    endif()
    if(source MATCHES "${SMELT_KERNELS}")
      set_property(SOURCE ${source} APPEND PROPERTY COMPILE_OPTIONS -O1)
      set_property(SOURCE ${source} PROPERTY SKIP_PRECOMPILE_HEADERS ON)
    endif()
  endforeach()
endfunction()
