smelt_layer(PACKAGES flac opus ogg vorbis vorbisenc lame libebur128)
