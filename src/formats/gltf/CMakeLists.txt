smelt_layer(PACKAGES draco LIBRARIES meshoptimizer)
