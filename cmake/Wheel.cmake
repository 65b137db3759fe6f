# What scripts/wheel has pip build: only the binding, for one Python, over the finished build in
# LEXATLAS_BUILT. auditwheel then adds the libraries that it needs.
add_library(lexatlas_library SHARED IMPORTED)
set_target_properties(lexatlas_library PROPERTIES
    IMPORTED_LOCATION ${LEXATLAS_BUILT}/lib/liblexatlas.so
    INTERFACE_INCLUDE_DIRECTORIES ${PROJECT_SOURCE_DIR}/pipeline/include)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH OFF)
include(cmake/PythonModule.cmake)

function(lexatlas_take component prefix)
    install(CODE "execute_process(COMMAND \"${CMAKE_COMMAND}\" --install \"${LEXATLAS_BUILT}\" --strip
        --component ${component} --prefix \"${prefix}\" COMMAND_ERROR_IS_FATAL ANY)"
        COMPONENT ${component})
endfunction()
lexatlas_take(program "\${CMAKE_INSTALL_PREFIX}")
lexatlas_take(library "\${CMAKE_INSTALL_PREFIX}")
lexatlas_take(manual ${SKBUILD_DATA_DIR})
install(DIRECTORY ${LEXATLAS_BUILT}/wheel/carried DESTINATION ${SKBUILD_METADATA_DIR}/licenses
    COMPONENT carried)

# auditwheel expects GLib of every host, but a container's has none.
foreach(name glib gobject)
    find_library(${name}_library ${name}-2.0 REQUIRED)
    file(REAL_PATH ${${name}_library} file)
    install(PROGRAMS ${file} RENAME lib${name}-2.0.so.0 DESTINATION lib COMPONENT carried)
endforeach()
