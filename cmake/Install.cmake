# The components: `program`, `library`, `development` and `manual`, and only when named, `carried`
# (the libraries that a bare host lacks), `tests` and `python`. Modules are found in ../lib/lexatlas
# from the program or the library, so these folders are fixed.
include(CMakePackageConfigHelpers)

install(TARGETS lexatlas DESTINATION bin COMPONENT program)
install(TARGETS lexatlas_library EXPORT lexatlas
    LIBRARY DESTINATION lib COMPONENT library NAMELINK_COMPONENT development)

install(DIRECTORY pipeline/include/ DESTINATION include COMPONENT development)
install(EXPORT lexatlas FILE lexatlasConfig.cmake NAMESPACE lexatlas::
    DESTINATION lib/cmake/lexatlas COMPONENT development)
write_basic_package_version_file(lexatlasConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/lexatlasConfigVersion.cmake
    DESTINATION lib/cmake/lexatlas COMPONENT development)

set(script ${PROJECT_SOURCE_DIR}/cmake/ManPage.cmake)
add_custom_command(OUTPUT lexatlas.1 DEPENDS lexatlas ${script}
    COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:lexatlas> -DOUTPUT=lexatlas.1 -P ${script})
add_custom_target(lexatlas_manual ALL DEPENDS lexatlas.1)
if(SKBUILD)
    set(share ${SKBUILD_DATA_DIR}/share)
else()
    set(share share)
endif()
install(FILES ${PROJECT_BINARY_DIR}/lexatlas.1 DESTINATION ${share}/man/man1 COMPONENT manual)
install(FILES apps/cli/completion.bash RENAME lexatlas
    DESTINATION ${share}/bash-completion/completions COMPONENT manual)
install(FILES README.md LICENSE DESTINATION ${share}/doc/lexatlas COMPONENT manual)
install(DIRECTORY docs DESTINATION ${share}/doc/lexatlas COMPONENT manual)

# lexatlas_carry(COMPONENT TARGET): MPI's libraries are never carried, since they must be mpirun's.
function(lexatlas_carry component target)
    install(CODE "set(binary \"$<TARGET_FILE:${target}>\")" COMPONENT ${component} EXCLUDE_FROM_ALL)
    install(SCRIPT cmake/Carry.cmake COMPONENT ${component} EXCLUDE_FROM_ALL)
endfunction()
lexatlas_carry(carried lexatlas)
foreach(module lexatlas_dnnl lexatlas_excel lexatlas_opencl lexatlas_cld2 lexatlas_gumbo
        lexatlas_gmime)
    if(TARGET ${module})
        lexatlas_carry(carried ${module})
    endif()
endforeach()
if(TARGET lexatlas_tests)
    install(TARGETS lexatlas_tests DESTINATION bin COMPONENT tests EXCLUDE_FROM_ALL)
    install(DIRECTORY tests/stored DESTINATION share COMPONENT tests EXCLUDE_FROM_ALL)
    lexatlas_carry(tests lexatlas_tests)
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The lexatlas authors")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS poppler-utils)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "bash-completion, openmpi-bin | mpich")
include(CPack)
