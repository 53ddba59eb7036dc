add_subdirectory(fbx)
add_subdirectory(atlas)
