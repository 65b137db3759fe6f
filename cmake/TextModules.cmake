# lib/lexatlas/{cld2,gumbo,gmime}.so, which the program loads when it must find a text's language,
# or read HTML or mail.
find_library(cld2_library cld2)
lexatlas_require(cld2_library)
find_library(gumbo_library NAMES libgumbo.a gumbo)
lexatlas_require(gumbo_library)
pkg_check_modules(gmime IMPORTED_TARGET gmime-3.0)
lexatlas_require(gmime_FOUND)

lexatlas_module(cld2 tokenize/words/cld2_module.cpp)
target_link_libraries(lexatlas_cld2 PRIVATE ${cld2_library})
lexatlas_module(gumbo corpora/documents/gumbo_module.cpp)
target_link_libraries(lexatlas_gumbo PRIVATE ${gumbo_library})
target_link_options(lexatlas_gumbo PRIVATE -Wl,--wrap=__assert_fail,--exclude-libs,ALL)
lexatlas_module(gmime corpora/documents/gmime_module.cpp)
target_link_libraries(lexatlas_gmime PRIVATE PkgConfig::gmime)
