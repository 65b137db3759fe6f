# lexatlas._core. Built with Python 3.12 or later, it serves every later Python too.
find_package(Python 3.11 REQUIRED
    COMPONENTS Interpreter Development.Module OPTIONAL_COMPONENTS ${SKBUILD_SABI_COMPONENT})
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
    OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

file(GLOB python_sources CONFIGURE_DEPENDS apps/python/bindings/*.cpp)
lexatlas_unite(python_sources)
nanobind_add_module(lexatlas_python STABLE_ABI NB_DOMAIN lexatlas NB_SUPPRESS_WARNINGS
    ${python_sources})
target_link_libraries(lexatlas_python PRIVATE lexatlas_library)
target_compile_definitions(lexatlas_python PRIVATE LEXATLAS_VERSION="${PROJECT_VERSION}")
set_target_properties(lexatlas_python PROPERTIES
    OUTPUT_NAME _core
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/site/lexatlas
    INSTALL_RPATH $ORIGIN/lib)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/site/lexatlas)
file(CREATE_LINK ../../lib ${PROJECT_BINARY_DIR}/site/lexatlas/lib SYMBOLIC)
install(TARGETS lexatlas_python DESTINATION . COMPONENT python EXCLUDE_FROM_ALL)
