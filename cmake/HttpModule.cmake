# lib/lexatlas/http.so, which the program loads when it must download. Only scripts/wheel carries
# libcurl, since the host's own knows where the host keeps its certificates.
pkg_check_modules(libcurl IMPORTED_TARGET libcurl)
lexatlas_require(libcurl_FOUND)

lexatlas_module(http features/http/curl_http.cpp)
target_compile_definitions(lexatlas_http PRIVATE LEXATLAS_VERSION="${PROJECT_VERSION}")
target_link_libraries(lexatlas_http PRIVATE lexatlas_core PkgConfig::libcurl)
