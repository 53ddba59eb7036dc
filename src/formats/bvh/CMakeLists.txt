smelt_layer()
