# Each system's maths library rounds sin, pow and the like in its own way, and glibc's even by the CPU. Whatever bakes is
# therefore linked with musl's, which is plain C, and whose objects then also serve the other libraries.
# A game that links smelt::runtime keeps its own.
if(NOT PROJECT_IS_TOP_LEVEL AND NOT EXISTS /usr/lib/${CMAKE_SYSTEM_PROCESSOR}-linux-musl)
  add_library(smelt_maths INTERFACE)
  return()
endif()
find_file(SMELT_MUSL NAMES libmusl-maths.a libc.a PATHS ${CMAKE_PREFIX_PATH}/lib /usr/lib/${CMAKE_SYSTEM_PROCESSOR}-linux-musl
  NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH REQUIRED DOC "The archive that holds musl's maths; Debian's is in musl-dev")
file(READ ${CMAKE_CURRENT_LIST_DIR}/musl_maths.txt names)
string(REGEX MATCHALL "[^ \n]+" objects "${names}")
list(TRANSFORM objects APPEND .lo)
set(folder ${PROJECT_BINARY_DIR}/maths)
list(TRANSFORM objects PREPEND ${folder}/ OUTPUT_VARIABLE files)
file(MAKE_DIRECTORY ${folder})
add_custom_command(OUTPUT ${files} COMMAND ${CMAKE_AR} x ${SMELT_MUSL} ${objects}
  DEPENDS ${SMELT_MUSL} WORKING_DIRECTORY ${folder} COMMENT "Taking the maths out of musl")
# One archive that is linked whole, so that none of it loses to the system's.
add_library(smelt_musl STATIC EXCLUDE_FROM_ALL ${files})
set_source_files_properties(${files} PROPERTIES EXTERNAL_OBJECT ON)
set_target_properties(smelt_musl PROPERTIES LINKER_LANGUAGE C)
add_library(smelt_maths INTERFACE)
add_dependencies(smelt_maths smelt_musl)
target_link_options(smelt_maths INTERFACE "SHELL:-Wl,--whole-archive $<TARGET_FILE:smelt_musl> -Wl,--no-whole-archive")
