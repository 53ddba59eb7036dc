smelt_find(glm glm::glm)
smelt_layer()
target_link_libraries(smelt_model PUBLIC glm::glm)
