smelt_layer(PACKAGES pugixml)
