add_subdirectory(fbx)
add_subdirectory(atlas)
add_subdirectory(assembly)
