smelt_layer(COLD PACKAGES libxxhash re2 zlib)
