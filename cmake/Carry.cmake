# Part of an installation: copies the libraries that `binary` needs into lib/, but for the C and C++
# runtimes. Each is one file under the name that is asked for, since a wheel cannot hold links.
file(GET_RUNTIME_DEPENDENCIES EXECUTABLES ${binary} RESOLVED_DEPENDENCIES_VAR libraries
    PRE_EXCLUDE_REGEXES "^ld-" "^lib(c|m|dl|rt|pthread|gcc_s|stdc\\+\\+|lexatlas)\\.so")
foreach(library IN LISTS libraries)
    get_filename_component(name ${library} NAME)
    file(REAL_PATH ${library} target)
    file(INSTALL ${target} DESTINATION ${CMAKE_INSTALL_PREFIX}/lib RENAME ${name})
endforeach()
