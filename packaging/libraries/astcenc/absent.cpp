// Stands in for astcenc in a package that had to be built without it, where ASTC then fails with this cause.
#define ASTCENC_DYNAMIC_LIBRARY
#include <astcenc.h>

// NOLINTBEGIN: the names are astcenc's.
const char* astcenc_get_error_string(astcenc_error) { return "this package of smelt was built without it"; }

astcenc_error astcenc_config_init(astcenc_profile, unsigned, unsigned, unsigned, float, unsigned, astcenc_config*) {
  return ASTCENC_ERR_NOT_IMPLEMENTED;
}
astcenc_error astcenc_context_alloc(const astcenc_config*, unsigned, astcenc_context**) {
  return ASTCENC_ERR_NOT_IMPLEMENTED;
}
astcenc_error astcenc_compress_image(astcenc_context*, astcenc_image*, const astcenc_swizzle*, uint8_t*, size_t,
                                     unsigned) {
  return ASTCENC_ERR_NOT_IMPLEMENTED;
}
astcenc_error astcenc_decompress_image(astcenc_context*, const uint8_t*, size_t, astcenc_image*, const astcenc_swizzle*,
                                       unsigned) {
  return ASTCENC_ERR_NOT_IMPLEMENTED;
}
void astcenc_context_free(astcenc_context*) {}
// NOLINTEND
