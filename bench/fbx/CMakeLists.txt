add_executable(make_fbx make_fbx.cpp ${PROJECT_SOURCE_DIR}/tests/support/fbx_writer.cpp)
target_include_directories(make_fbx PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(make_fbx PRIVATE smelt_core deflate)
