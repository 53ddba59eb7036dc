smelt_layer(PACKAGES tinyobjloader)
