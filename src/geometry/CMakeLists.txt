smelt_layer(PACKAGES eigen3 LIBRARIES meshoptimizer)
