# Sourced by scripts/release: how each of Debian's source packages becomes a static library. A recipe runs in the
# package's folder, which it must leave as it is, and may write to $work.

recipes=$PWD/packaging/libraries
maths_files=$(<cmake/musl_maths.txt)

# In the order in which they need each other.
libraries_of_target() {
  echo fmtlib utf8proc musl openssl zlib libdeflate libzstd xxhash sqlite3 highway libjpeg-turbo libspng \
    libwebp tiff lcms2 libstb meshoptimizer draco pugixml libyaml re2 lua5.4 \
    tinyexr flac libogg opus libvorbis lame libebur128 brotli freetype harfbuzz
  [[ $target == wasm ]] || echo cpp-httplib curl  # there Node has the sockets
}

recipe_fmtlib() {
  archive fmt -std=c++20 -Iinclude -- src/format.cc
  headers . include/fmt
  provides fmt -lfmt
}

recipe_utf8proc() {
  archive utf8proc -DUTF8PROC_STATIC -- utf8proc.c
  headers . utf8proc.h
  provides libutf8proc -lutf8proc -DUTF8PROC_STATIC
}

# Only its maths, which cmake/Maths.cmake explains, and for Windows the iconv that every other system has.
recipe_musl() {
  local shim=(-I"$recipes/musl" -iquote "$PWD/src/internal" -iquote "$PWD/arch/generic" -Dhidden= -D_GNU_SOURCE=
    -include prelude.h -fno-builtin -U__FP_FAST_FMA -U__FP_FAST_FMAF)
  cp src/locale/{iconv.c,iconv_close.c,*.h} "$work"
  # shellcheck disable=SC2046,SC2086
  (cd src/math && object_suffix=.lo archive musl-maths "${shim[@]}" -- $(printf '%s.c ' $maths_files))
  [[ $target == windows-x64 ]] || return 0
  sed '/features\|alltypes/d; s/#define __NEED_size_t/#include <stddef.h>/' include/iconv.h >"$prefix/include/iconv.h"
  (cd "$work" && archive iconv -I"$recipes/musl" -DUTF8PROC_STATIC -- iconv.c iconv_close.c)
}

# Linux needs all of it for HTTPS. The other targets have TLS of their own, and take only SHA-256 and Base64.
recipe_openssl() {
  local -A systems=([linux-x64]=linux-x86_64 [linux-arm64]=linux-aarch64 [windows-x64]=mingw64 [wasm]="linux-generic32 no-asm")
  local source=$PWD objects
  cd "$work"
  # shellcheck disable=SC2086
  "$source/Configure" ${systems[$target]} CC="$CC" AR="$AR" RANLIB="$AR s" CFLAGS="${flags[*]} -O2 -w" --openssldir=/etc/ssl \
    no-{shared,module,dso,engine,tests,legacy,async,comp,ui-console,autoload-config,secure-memory,cms,cmp,ct,ts,srp,srtp} \
    no-{dtls,psk,sm2,sm3,sm4,aria,bf,blake2,camellia,cast,des,dsa,ec2m,idea,md4,mdc2,rc2,rc4,rmd160,seed,whirlpool} \
    no-{siphash,siv,ocb,scrypt}
  make build_generated
  headers openssl include/openssl/*.h "$source"/include/openssl/*.h
  if [[ $target == linux-* ]]; then
    make -j "$jobs" libcrypto.a libssl.a
    cp libcrypto.a libssl.a "$prefix/lib"
  else
    objects=$(grep -oE '^crypto/(sha/|evp/)?libcrypto-lib-(sha256(-x86_64)?|encode|mem|mem_clr|cryptlib|cpuid|ctype|x86_64cpuid)\.o(bj)?:' Makefile | tr -d :)
    # shellcheck disable=SC2086
    make -j "$jobs" $objects && rm -f "$prefix/lib/libcrypto.a" && "$AR" rcs "$prefix/lib/libcrypto.a" $objects
  fi
  provides libcrypto -lcrypto
}

recipe_zlib() {
  archive z -DHAVE_UNISTD_H -- {adler32,compress,crc32,deflate,inffast,inflate,inftrees,trees,uncompr,zutil}.c
  headers . zlib.h zconf.h
  provides zlib -lz
}

recipe_libdeflate() {
  archive deflate -I. -- lib/*.c lib/*/*.c
  headers . libdeflate.h
  provides libdeflate -ldeflate
}

# Without vectors it would pick another match finder, and so write other bytes.
recipe_libzstd() {
  archive zstd "${sse2_flags[@]}" -DZSTD_MULTITHREAD -DZSTD_DISABLE_ASM -DZSTD_LEGACY_SUPPORT=0 -DXXH_NAMESPACE=ZSTD_ -DZSTDLIB_VISIBLE= \
    -DZSTDERRORLIB_VISIBILITY= -- lib/{common,compress,decompress}/*.c
  headers . lib/zstd.h lib/zstd_errors.h
  provides libzstd -lzstd
}

recipe_xxhash() {
  archive xxhash -- xxhash.c
  headers . xxhash.h
  provides libxxhash -lxxhash
}

recipe_sqlite3() {
  local source=$PWD
  cd "$work"
  make -f "$source/Makefile.linux-gcc" TOP="$source" sqlite3.c
  archive sqlite3 -DSQLITE_THREADSAFE=2 -DSQLITE_DEFAULT_MEMSTATUS=0 \
    -DSQLITE_TEMP_STORE=3 -DSQLITE_OMIT_{LOAD_EXTENSION,WAL,JSON,DEPRECATED,SHARED_CACHE,LOCALTIME} -- sqlite3.c
  headers . sqlite3.h
  provides sqlite3 -lsqlite3
}

# smelt picks the vector width itself, so it needs none of the compiled part.
recipe_highway() {
  headers hwy hwy/*.h hwy/ops
  # This keeps it to the NEON that every ARM64 has. Its choice at run time would also ask for the crypto extension.
  provides libhwy "" "$([[ $target != linux-arm64 ]] || echo -DTOOLCHAIN_MISS_SYS_AUXV_H)"
}

recipe_libjpeg-turbo() {
  with_cmake jpeg-static -DENABLE_SHARED=OFF -DWITH_TURBOJPEG=OFF -DCMAKE_POSITION_INDEPENDENT_CODE=ON \
    -DWITH_SIMD="$([[ $target == wasm ]] && echo OFF || echo ON)"
  cp "$work/libjpeg.a" "$prefix/lib"
  headers . jpeglib.h jerror.h jmorecfg.h "$work/jconfig.h"
  provides libjpeg -ljpeg
}

recipe_libspng() {
  archive spng -DSPNG_STATIC -- spng/spng.c
  headers . spng/spng.h
  provides spng "-lspng -lz" -DSPNG_STATIC
}

recipe_libwebp() {
  archive webp -I. "${sse2_flags[@]}" -- sharpyuv/*.c src/{dec,demux,dsp,enc,utils}/*.c
  headers webp src/webp/*.h
  provides libwebp -lwebp
  provides libwebpdemux -lwebp
}

# Its JBIG codec is under the GPL, and is left out with the other rare ones.
recipe_tiff() {
  with_cmake tiff -DCMath_HAVE_LIBM_POW=ON -D{tiff-tools,tiff-tests,tiff-contrib,tiff-docs,cxx,jbig,lerc,lzma,webp,libdeflate,jpeg12}=OFF
  cp "$work/libtiff/libtiff.a" "$prefix/lib"
  headers . libtiff/{tiff,tiffio,tiffvers}.h "$work/libtiff/tiffconf.h"
  provides libtiff-4 "-ltiff -ljpeg -lzstd -lz"
}

recipe_lcms2() {
  archive lcms2 -Iinclude -DCMS_DONT_USE_SSE2 -DHAVE_GMTIME_"$([[ $target == windows-x64 ]] && echo S || echo R)" -- src/*.c
  headers . include/lcms2.h
  provides lcms2 -llcms2
}

recipe_libstb() {
  headers stb stb_image.h stb_easy_font.h
  cp stb_image.h "$work/stb_image.c"
  (cd "$work" && archive stb -DSTB_IMAGE_IMPLEMENTATION -DSTBI_NO_STDIO -- stb_image.c)
  provides stb -lstb "-I$prefix/include/stb"
}

# For x86-64 it has two variants, each in a namespace of its own and with its functions renamed.
recipe_astc-encoder() {
  local -A variants=([plain]="NEON 0") files=()
  local variant name
  [[ $target != linux-arm64 ]] || variants=([plain]="NEON 1")
  [[ $target != *-x64 ]] || variants=([sse2]="SSE 20" [avx2]="SSE 41 AVX 2 POPCNT 1 F16C 1") files=([dispatch]=$recipes/astcenc/dispatch.cpp)
  for variant in "${!variants[@]}"; do
    mkdir "$work/$variant"
    for name in Source/astcenc_*.cpp; do
      files[$variant/$name]=$work/$variant/${name##*/}
      {
        grep -hE '^\s*#include <(c[a-z]+|[a-z_]+|assert.h|stdio.h|string.h)>' Source/astcenc*.h "$name" | grep -v filesystem
        [[ $variant != avx2 ]] || echo '#pragma GCC target("avx2,popcnt,f16c")'
        [[ $variant == plain ]] || echo '#include <immintrin.h>'
        [[ $target != linux-arm64 ]] || echo '#include <arm_neon.h>'
        [[ $variant == plain ]] || grep -oP '(?<=astcenc_)\w+(?=\($)' Source/astcenc.h | sed "s/.*/#define astcenc_& ${variant}_&/"
        # shellcheck disable=SC2086
        printf '#define ASTCENC_%s %s\n' ${variants[$variant]}
        printf '#define ASTCENC_DYNAMIC_LIBRARY\nnamespace %s {\nusing ::abs;\n#include "%s"\n}\n' "$variant" "$PWD/$name"
      } >"${files[$variant/$name]}"
    done
  done
  headers . Source/astcenc.h
  archive astcenc -std=c++14 -- "${files[@]}"
  provides astcenc -lastcenc
}

recipe_astcenc-absent() {
  headers . /usr/include/astcenc.h
  archive astcenc -- "$recipes/astcenc/absent.cpp"
  provides astcenc -lastcenc
}

# The vector forms of its filters round differently on each CPU, so those are built as plain code.
recipe_meshoptimizer() {
  cp src/* "$work"
  sed -i '1i#define MESHOPTIMIZER_NO_SIMD' "$work/vertexfilter.cpp"
  archive meshoptimizer -- "$work"/*.cpp
  headers . src/meshoptimizer.h
  provides meshoptimizer -lmeshoptimizer
}

# Only the decoder.
recipe_draco() {
  mkdir "$work/draco"
  printf '#define DRACO_%s_SUPPORTED\n' {MESH_COMPRESSION,NORMAL_ENCODING,STANDARD_EDGEBREAKER,PREDICTIVE_EDGEBREAKER} \
    {POINT_CLOUD_COMPRESSION,BACKWARDS_COMPATIBILITY,ATTRIBUTE_INDICES_DEDUPLICATION,ATTRIBUTE_VALUES_DEDUPLICATION} \
    >"$work/draco/draco_features.h"
  cd src
  # One file, since the headers are most of the work.
  find draco/{attributes,compression,core,mesh,metadata,point_cloud} -name '*.cc' | sort |
    grep -vE '_test|test_|encod|splitter|stripifier|cleanup|_builder|are_equivalent' | sed 's/.*/#include "&"/' >"$work/all.cc"
  echo '#include "draco/core/encoder_buffer.cc"' >>"$work/all.cc"
  archive draco -std=c++17 -I. -I"$work" -include cstdint -- "$work/all.cc"
  find draco -name '*.h' -exec cp --parents -t "$prefix/include" {} +
  headers draco "$work/draco/draco_features.h"
  provides draco -ldraco
}

recipe_pugixml() {
  archive pugixml -- src/pugixml.cpp
  headers . src/*.hpp
  provides pugixml -lpugixml
}

recipe_libyaml() {
  archive yaml -Iinclude -DYAML_DECLARE_STATIC -DYAML_VERSION_{MAJOR,MINOR,PATCH}=0 -DYAML_VERSION_STRING="\"$version\"" -- src/*.c
  headers . include/yaml.h
  provides yaml-0.1 -lyaml -DYAML_DECLARE_STATIC
}

# Debian's source leaves its tables to be generated.
recipe_re2() {
  install_missing unicode-data python3 python3-six
  perl re2/make_perl_groups.pl >"$work/perl_groups.cc"
  /usr/bin/python3 -B re2/make_unicode_groups.py >"$work/unicode_groups.cc"
  /usr/bin/python3 -B re2/make_unicode_casefold.py >"$work/unicode_casefold.cc"
  cp /usr/share/doc/unicode-data/copyright "$prefix/licences/unicode-data"
  archive re2 -std=c++17 -I. -O1 -- "$work"/*.cc re2/*.cc util/{rune,strutil}.cc
  headers re2 re2/{re2,set,stringpiece}.h
  provides re2 -lre2
}

# As C++, so that its errors unwind smelt's frames.
recipe_lua5.4() {
  echo '#define DEB_HOST_MULTIARCH ""' >"$prefix/include/lua5.4-deb-multiarch.h"
  # shellcheck disable=SC2046
  as_cpp=1 archive lua -DLUA_COMPAT_5_3 -- $(printf '%s\n' src/*.c | grep -vE '/(lua|luac|linit|liolib|loslib|loadlib)\.c')
  headers . src/{lua.h,lua.hpp,luaconf.h,lualib.h,lauxlib.h}
  provides lua5.4-c++ -llua
}

recipe_tinyexr() {
  printf '#include <zlib.h>\n#define TINYEXR_IMPLEMENTATION\n#include "tinyexr.h"\n' >"$work/tinyexr.cc"
  archive tinyexr -I. -Os -DTINYEXR_USE_OPENMP=0 -- "$work/tinyexr.cc"
  headers . tinyexr.h
  provides tinyexr "-ltinyexr -lz"
}

# Only the decoder. It and the encoders after it are built without their vector code, which rounds by the CPU.
recipe_flac() {
  local windows=()
  [[ $target != windows-x64 ]] || windows=(src/share/win_utf8_io/win_utf8_io.c)
  archive FLAC -Iinclude -Isrc/libFLAC/include -Os -DFLAC__{NO_ASM,NO_DLL,INTEGER_ONLY_LIBRARY} -DFLAC__HAS_OGG=0 -DHAVE_{STDINT_H,FSEEKO} \
    -DENABLE_64_BIT_WORDS=0 -DCPU_IS_BIG_ENDIAN=0 -DPACKAGE_VERSION="\"$version\"" -include stdint.h -- \
    src/libFLAC/{bitmath,bitreader,cpu,crc,fixed,float,format,lpc,md5,memory,stream_decoder}.c "${windows[@]}"
  headers FLAC include/FLAC/*.h
  provides flac -lFLAC -DFLAC__NO_DLL
}

recipe_libogg() {
  headers ogg include/ogg/*.h
  sed -E 's/@INCLUDE_\w+@/1/; s/@SIZE([0-9]+)@/int\1_t/; s/@USIZE([0-9]+)@/uint\1_t/' include/ogg/config_types.h.in \
    >"$prefix/include/ogg/config_types.h"
  archive ogg -- src/*.c
  provides ogg -logg
}

recipe_opus() {
  # shellcheck disable=SC2046
  archive opus -I{.,include,celt,silk,silk/float} -Os -DOPUS_BUILD -DVAR_ARRAYS -DHAVE_LRINTF -U__SSE__ -DOPUS_EXPORT= -- \
    $(grep -hoE '^(celt|silk|silk/float|src)/\w+\.c' {celt,silk,opus}_sources.mk)
  headers . include/opus*.h
  provides opus -lopus -DOPUS_EXPORT=
}

# It sorts with qsort and leaves ties open, which each system settles in its own way, so it gets a sort of its own.
recipe_libvorbis() {
  cp -r lib "$work"
  sed -i 's/defined(__x86_64__)/0/' "$work/lib/os.h"
  sed -i '/^#define _OS_H/a #include "stable_sort.h"' "$work/lib/os.h"
  archive vorbis -I"$recipes/vorbis" -Iinclude -I"$work/lib" -Os -Dalloca=__builtin_alloca -- \
    "$work"/lib/{analysis,bitrate,block,codebook,envelope,floor0,floor1,info,lpc,lsp,mapping0,mdct,psy,registry,res0}.c \
    "$work"/lib/{sharedbook,smallft,synthesis,vorbisenc,window}.c
  headers vorbis include/vorbis/*.h
  provides vorbis "-lvorbis -logg"
  provides vorbisenc "-lvorbis -logg"
}

# It is under the LGPL, so its source goes out beside the packages.
recipe_lame() {
  # shellcheck disable=SC2046
  archive mp3lame -Iinclude -Ilibmp3lame -Os -DSTDC_HEADERS -DHAVE_{STDINT_H,LIMITS_H,ERRNO_H,FCNTL_H} \
    -Dieee754_float32_t=float -include stdint.h -- $(printf '%s\n' libmp3lame/*.c | grep -v mpglib)
  headers lame include/lame.h
  tar -cJf "$prefix/lame-source.tar.xz" -C .. lame
  provides lame -lmp3lame
}

recipe_libebur128() {
  archive ebur128 -Iebur128/queue -Os -D_USE_MATH_DEFINES -U__SSE2_MATH__ -- ebur128/ebur128.c
  headers . ebur128/ebur128.h
  provides libebur128 -lebur128
}

# Only its encoder.
recipe_brotli() {
  archive brotli -Ic/include -Os -- c/{common,enc}/*.c
  headers . c/include/brotli
  provides libbrotlienc -lbrotli
}

# Only what draws the outlines of TrueType and OpenType fonts, without hints. HarfBuzz finds the glyphs.
recipe_freetype() {
  cp -r include "$work"
  printf 'FT_USE_MODULE(%s)\n' FT_Driver_ClassRec,{tt,cff}_driver_class FT_Module_Class,{psaux,psnames,sfnt}_module_class \
    FT_Renderer_Class,ft_{smooth,bitmap_sdf}_renderer_class >"$work/include/freetype/config/ftmodule.h"
  sed -i -E '/^#define (FT_CONFIG_OPTION_(USE_LZW|USE_ZLIB|MAC_FONTS|SVG|ADOBE_GLYPH_LIST)|TT_CONFIG_OPTION_(BYTECODE_INTERPRETER|SUBPIXEL_HINTING|BDF|EMBEDDED_BITMAPS|COLOR_LAYERS))\b/d' \
    "$work/include/freetype/config/ftoption.h"
  archive freetype -I"$work/include" -Os -DFT2_BUILD_LIBRARY -- src/base/ft{base,bitmap,debug,init,mm,system}.c \
    src/{cff/cff,psaux/psaux,psnames/psnames,sdf/sdf,sfnt/sfnt,smooth/smooth,truetype/truetype}.c
  headers . "$work"/include/{freetype,ft2build.h}
  provides freetype2 -lfreetype
}

# Its subsetter's one source file lacks the shaper, and the shaper's lacks the subsetter.
recipe_harfbuzz() {
  sort -u src/harfbuzz{,-subset}.cc | grep -vE 'coretext|directwrite|gdi|glib|graphite|uniscribe|hb-ft' >"$work/all.cc"
  archive harfbuzz -std=c++14 -Isrc -Os -fno-exceptions -fno-rtti \
    -DHB_{NO_AAT,NO_LEGACY,DISABLE_DEPRECATED,OPTIMIZE_SIZE} -DHB_NO_{BUFFER_SERIALIZE,BUFFER_VERIFY,BUFFER_MESSAGE,DRAW,GETENV,OPEN,SETLOCALE,MMAP} -- "$work/all.cc"
  headers . src/hb*.h
  provides harfbuzz -lharfbuzz
  provides harfbuzz-subset -lharfbuzz
}

recipe_cpp-httplib() {
  headers . httplib.h
  provides cpp-httplib "$([[ $target != windows-x64 ]] || echo -lws2_32)"
}

recipe_curl() {
  local tls=(-DCURL_USE_OPENSSL=ON -DCURL_CA_FALLBACK=ON) needs="-lssl -lcrypto"
  [[ $target != windows-x64 ]] || tls=(-DCURL_USE_SCHANNEL=ON) needs="-lws2_32 -lcrypt32 -lbcrypt"
  with_cmake libcurl "${tls[@]}" -DHTTP_ONLY=ON -DCURL_CA_{BUNDLE,PATH}=none -DCURL_DISABLE_{NTLM,ALTSVC,HSTS,DOH,COOKIES}=ON \
    -D{BUILD_CURL_EXE,BUILD_TESTING,CURL_ZLIB,CURL_USE_LIBPSL,CURL_USE_LIBSSH2,USE_LIBIDN2}=OFF
  cp "$work"/lib/libcurl.a "$prefix/lib"
  headers curl include/curl/*.h
  provides libcurl "-lcurl $needs" -DCURL_STATICLIB
}
