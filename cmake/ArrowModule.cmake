# lib/lexatlas/arrow.so, which the program loads for Parquet and Arrow files. Debian has no Apache
# Arrow, so it comes from the pyarrow wheel of Python_EXECUTABLE, or else of python3. Its two
# libraries are installed beside the module, which so needs no Python, and no release of pyarrow.
set(python python3)
if(Python_EXECUTABLE)
    set(python ${Python_EXECUTABLE})
endif()
execute_process(COMMAND ${python} -c "import pyarrow; print(pyarrow.__path__[0])"
    OUTPUT_VARIABLE pyarrow OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
file(GLOB arrow_libraries "${pyarrow}/libarrow.so.*" "${pyarrow}/libparquet.so.*")
if(NOT pyarrow OR NOT arrow_libraries)
    message(WARNING "No pyarrow (${python} -m pip install pyarrow): no Parquet or Arrow files")
    return()
endif()

file(GLOB arrow_sources CONFIGURE_DEPENDS corpora/arrow/*.cpp)
lexatlas_unite(arrow_sources)
lexatlas_module(arrow ${arrow_sources})
target_include_directories(lexatlas_arrow SYSTEM PRIVATE ${pyarrow}/include)
target_link_libraries(lexatlas_arrow PRIVATE lexatlas_core ${arrow_libraries})
set_target_properties(lexatlas_arrow PROPERTIES
    INSTALL_RPATH "$ORIGIN;$ORIGIN/.." INSTALL_RPATH_USE_LINK_PATH OFF)
file(COPY ${arrow_libraries} DESTINATION ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
install(FILES ${arrow_libraries} DESTINATION lib/lexatlas COMPONENT program)
