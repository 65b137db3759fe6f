# lib/lexatlas/excel.so, which the program loads to read .xls or to write .xlsx.
pkg_check_modules(libgsf IMPORTED_TARGET libgsf-1)
lexatlas_require(libgsf_FOUND)
find_library(xlsxwriter_library xlsxwriter)
lexatlas_require(xlsxwriter_library)

lexatlas_module(excel corpora/excel/excel_module.cpp)
target_link_libraries(lexatlas_excel PRIVATE lexatlas_core PkgConfig::libgsf ${xlsxwriter_library})
