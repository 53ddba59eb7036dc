cmake_minimum_required(VERSION 3.25)
project(wardrobe LANGUAGES CXX)

find_package(smelt 0.1 REQUIRED)
add_executable(wardrobe wardrobe.cpp)
target_link_libraries(wardrobe PRIVATE smelt::runtime)
