smelt_layer(PACKAGES lua5.4-c++)
