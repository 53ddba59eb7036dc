smelt_layer(LIBRARIES tinyexr)
