smelt_layer(LIBRARIES meshoptimizer)
