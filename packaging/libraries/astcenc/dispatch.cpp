// astcenc picks its instructions when it is compiled, so for x86-64 it is compiled twice, and this picks at run time.
// Both give the same bytes.
#define ASTCENC_DYNAMIC_LIBRARY
#include <astcenc.h>

#define SMELT_DISPATCH(result, name, parameters, arguments)                            \
  extern "C" decltype(astcenc_##name) sse2_##name, avx2_##name;                        \
  result astcenc_##name parameters {                                                   \
    return (__builtin_cpu_supports("x86-64-v3") ? avx2_##name : sse2_##name)arguments; \
  }

// NOLINTBEGIN: the names are astcenc's.
SMELT_DISPATCH(astcenc_error, config_init,
               (astcenc_profile profile, unsigned x, unsigned y, unsigned z, float quality, unsigned flags,
                astcenc_config* config),
               (profile, x, y, z, quality, flags, config))
SMELT_DISPATCH(astcenc_error, context_alloc,
               (const astcenc_config* config, unsigned threads, astcenc_context** context), (config, threads, context))
SMELT_DISPATCH(astcenc_error, compress_image,
               (astcenc_context * context, astcenc_image* image, const astcenc_swizzle* swizzle, uint8_t* data,
                size_t size, unsigned thread),
               (context, image, swizzle, data, size, thread))
SMELT_DISPATCH(astcenc_error, decompress_image,
               (astcenc_context * context, const uint8_t* data, size_t size, astcenc_image* image,
                const astcenc_swizzle* swizzle, unsigned thread),
               (context, data, size, image, swizzle, thread))
SMELT_DISPATCH(void, context_free, (astcenc_context * context), (context))
SMELT_DISPATCH(const char*, get_error_string, (astcenc_error status), (status))
// NOLINTEND
