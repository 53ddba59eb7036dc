# cmake -DSOURCE=<src> -DLIBRARIES=<file of "folder=versions" lines> -DOUTPUT=<file> -P CodeDigests.cmake
#
# A bake's key holds a digest of the code that makes its bytes, so that no cache serves the results of other code.
# Each row is a kind of bake and the folders that it runs. The digest covers their files and their libraries' versions.
set(pixels "core image texture")
set(models "core image model formats/* geometry avatar render playback assembly packs/* io script doctor retarget")
set(bakes
  "Texture ${pixels} bake importers/texture"
  "Atlas ${pixels} atlas bake importers/atlas importers/texture"
  "ModelRead ${models} texture bake importers/model"
  "Levels core model formats/gltf geometry bake importers/model"
  "Unreal core image formats/unreal packs/unreal importers/unreal"
  "Audio core audio importers/audio"
  "Font core image atlas font importers/font"
  "Sky ${pixels} sky importers/sky"
  "Script core script importers/script"
  "Data core image model importers/data")

file(STRINGS ${LIBRARIES} libraries)
set(text "")
foreach(bake IN LISTS bakes)
  separate_arguments(bake)
  list(POP_FRONT bake name)
  set(hashes "")
  foreach(folder IN LISTS bake)
    string(REPLACE "/*" "" folder ${folder})
    file(GLOB_RECURSE files RELATIVE ${SOURCE} ${SOURCE}/${folder}/*.cpp ${SOURCE}/${folder}/*.h)
    foreach(file IN LISTS files)
      # Reading as text drops carriage returns, so a checkout on Windows gives the same digest.
      file(READ ${SOURCE}/${file} content)
      string(SHA256 hash "${content}")
      string(APPEND hashes "${file} ${hash}\n")
    endforeach()
    set(versions ${libraries})
    list(FILTER versions INCLUDE REGEX "^${folder}[=/]")
    string(APPEND hashes "${versions}\n")
  endforeach()
  string(SHA256 digest "${hashes}")
  string(APPEND text "extern const char k${name}Code[] = \"${digest}\";\n")
endforeach()
file(CONFIGURE OUTPUT ${OUTPUT} CONTENT "namespace smelt {\n${text}}\n")
