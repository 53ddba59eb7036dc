smelt_layer(PACKAGES libhwy libzstd LIBRARIES astcenc
  ALONE etc1s/kernels.cpp bc/fit.cpp common/reuse.cpp common/shape.cpp uastc/fit.cpp uastc/hints.cpp visibility.cpp)
# The kernels rely on their small loops over channels being unrolled, so that vectors stay in registers.
target_compile_options(smelt_texture PRIVATE $<$<CONFIG:Release>:-fpeel-loops>)
