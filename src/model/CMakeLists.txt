find_package(glm REQUIRED)
smelt_layer()
target_link_libraries(smelt_model PUBLIC glm::glm)
