# lib/lexatlas/excel.so, which the program loads to read .xls or to write .xlsx.
foreach(library freexl xlsxwriter)
    find_library(${library}_library ${library})
    lexatlas_require(${library}_library)
endforeach()

lexatlas_module(excel corpora/excel/excel_module.cpp)
target_link_libraries(lexatlas_excel PRIVATE lexatlas_core ${freexl_library} ${xlsxwriter_library})
