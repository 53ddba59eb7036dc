smelt_layer(COLD PACKAGES harfbuzz harfbuzz-subset freetype2 libbrotlienc pugixml)
