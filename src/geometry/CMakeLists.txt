smelt_layer(PACKAGES eigen3 LIBRARIES meshoptimizer)
# Its sums would otherwise go by the CPU's vector width.
target_compile_definitions(smelt_geometry PRIVATE EIGEN_DONT_VECTORIZE)
