# The folders of src/, lowest row first. A folder may use the rows before its own, never a neighbour in its row.
set(SMELT_ROWS
  "platform"
  "core"
  "image"
  "model texture"
  "formats/common atlas audio sky"
  "formats/bvh formats/fbx formats/gltf formats/obj formats/pmx formats/unity formats/unreal geometry avatar render playback font"
  "assembly packs/unreal"
  "io"
  "bake packs/unity script"
  "doctor retarget"
  "cache"
  "config"
  "engine"
  "importers"
  "reports editing farm"
  "builder"
  "server"
  "commands"
  "cli"
  "capi")

# A subfolder with one of these names holds the code for only some systems.
if(EMSCRIPTEN)
  set(SMELT_OTHER_SYSTEMS "posix|windows|native")
elseif(WIN32)
  set(SMELT_OTHER_SYSTEMS "posix|node")
else()
  set(SMELT_OTHER_SYSTEMS "windows|node")
endif()

# A library that has a CMake package in Debian. scripts/release describes all of its own to pkg-config.
function(smelt_find package target)
  if(SMELT_TARGET)
    pkg_check_modules(${package} REQUIRED QUIET IMPORTED_TARGET GLOBAL ${package})
    add_library(${target} ALIAS PkgConfig::${package})
  elseif(NOT TARGET ${target})
    find_package(${package} REQUIRED GLOBAL)
  endif()
endfunction()

# The versions of a folder's libraries go into the keys of the bakes that it has a part in. A library that pkg-config
# does not know stands for itself by the hash of its file.
function(smelt_note_versions name packages libraries)
  set(versions "")
  foreach(package IN LISTS packages)
    pkg_check_modules(${package}_package REQUIRED QUIET ${package})
    string(APPEND versions " ${package} ${${package}_package_VERSION}")
  endforeach()
  foreach(library IN LISTS libraries)
    find_library(${library}_file ${library} NO_CACHE)
    if(${library}_file)
      file(SHA256 ${${library}_file} hash)
      string(APPEND versions " ${library} ${hash}")
    endif()
  endforeach()
  string(REPLACE _ / folder ${name})
  set_property(GLOBAL APPEND PROPERTY SMELT_LIBRARY_VERSIONS "${folder}=${versions}")
endfunction()

# Makes the current folder a static library, such as smelt_formats_gltf, which sees every lower row.
# PACKAGES are pkg-config names and LIBRARIES are CMake targets or library names; both stay private.
# NATIVE_PACKAGES are those that WebAssembly does without.
# ALONE names the files that cannot share a unity batch. COLD marks a folder that has no hot loop. It is compiled
# with -O1, which takes a third less time than -O2, and as WebAssembly for the smallest download.
function(smelt_layer)
  cmake_parse_arguments(ARG "COLD" "" "PACKAGES;NATIVE_PACKAGES;LIBRARIES;ALONE" ${ARGN})
  if(NOT EMSCRIPTEN)
    list(APPEND ARG_PACKAGES ${ARG_NATIVE_PACKAGES})
  endif()
  if(SMELT_TARGET)
    set(named ${ARG_LIBRARIES})
    list(FILTER named EXCLUDE REGEX ::)
    list(FILTER ARG_LIBRARIES INCLUDE REGEX ::)
    list(APPEND ARG_PACKAGES ${named})
  endif()
  file(RELATIVE_PATH name ${PROJECT_SOURCE_DIR}/src ${CMAKE_CURRENT_SOURCE_DIR})
  string(REPLACE / _ name ${name})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX "/(main\\.cpp|(${SMELT_OTHER_SYSTEMS}|browser)/[^/]+)$")
  add_library(smelt_${name} STATIC ${sources})
  # Other compilers than Debian's have other warnings, which must not stop a user's build.
  if(PROJECT_IS_TOP_LEVEL AND NOT SMELT_TARGET)
    target_compile_options(smelt_${name} PRIVATE -Wall -Wextra -Wshadow -Wno-missing-field-initializers -Werror
      $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)  # takes a file of a unity batch for a header
  endif()
  if(ARG_COLD)
    target_compile_options(smelt_${name} PRIVATE $<$<CONFIG:Release>:$<IF:$<BOOL:${EMSCRIPTEN}>,-Oz,-O1>>)
  endif()
  target_link_libraries(smelt_${name} PUBLIC ${SMELT_LOWER_LAYERS} PRIVATE ${ARG_LIBRARIES})
  set_target_properties(smelt_${name} PROPERTIES SMELT_PACKAGES "${ARG_PACKAGES}" SMELT_LIBRARIES "${ARG_LIBRARIES}")
  if(ARG_PACKAGES)
    pkg_check_modules(${name}_packages REQUIRED QUIET IMPORTED_TARGET GLOBAL ${ARG_PACKAGES})
    target_link_libraries(smelt_${name} PRIVATE PkgConfig::${name}_packages)
  endif()
  smelt_note_versions(${name} "${ARG_PACKAGES}" "${ARG_LIBRARIES}")
  smelt_batch(smelt_${name} ${ARG_ALONE})
  smelt_sanitize(smelt_${name})
endfunction()

macro(smelt_add_layers)
  set(SMELT_LOWER_LAYERS "")
  foreach(row IN LISTS SMELT_ROWS)
    separate_arguments(row)
    foreach(folder IN LISTS row)
      add_subdirectory(src/${folder} ${SMELT_ONLY_IF_LINKED})
    endforeach()
    list(TRANSFORM row REPLACE / _)
    list(TRANSFORM row PREPEND smelt_)
    list(APPEND SMELT_LOWER_LAYERS ${row})
  endforeach()
endmacro()
