// musl's iconv on Windows, where wchar_t has 16 bits and the C library's own conversions follow a code page.
#pragma once

#include <stdint.h>
#include <utf8proc.h>

typedef void* locale_t;
static locale_t unusedLocale;
#define CURRENT_LOCALE unusedLocale
#define UTF8_LOCALE unusedLocale
#define wchar_t int32_t
#define mbrtowc(to, from, size, state) (size_t)__max(utf8proc_iterate((const uint8_t*)(from), size, to), -1)
#define wctomb(to, point) utf8proc_encode_char(point, (uint8_t*)(to))
