# The `tsan` preset, which looks for data races in the program as the tests of builds and of the server drive it.
add_compile_options(-O0 -gline-tables-only -w -march=haswell -maes -fsanitize=thread)
# With nlohmann's C++20 operators, clang refuses `text == json`, which g++ takes.
add_compile_definitions(HWY_COMPILE_ONLY_STATIC JSON_HAS_THREE_WAY_COMPARISON=0)
add_link_options(-fsanitize=thread)
