smelt_layer(PACKAGES re2)
