# cmake -DFOLDER=gpu/opencl/kernels -DOUTPUT=FILE.cpp -P EmbedKernels.cmake
#
# Defines lexatlas::opencl::source_of, which gives the text of FOLDER/NAME.cl. A line
# #include "FILE" becomes that file, as the driver has no folder to look in.
file(GLOB files ${FOLDER}/*.cl)
set(cases "")
foreach(file IN LISTS files)
    get_filename_component(name ${file} NAME_WE)
    file(READ ${file} text)
    while(text MATCHES "#include \"([a-z_]+\\.cl)\"")
        file(READ ${FOLDER}/${CMAKE_MATCH_1} included)
        string(REPLACE "${CMAKE_MATCH_0}" "${included}" text "${text}")
    endwhile()
    string(APPEND cases "    if (name == \"${name}\") return R\"cl(${text})cl\";\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"gpu/opencl/sources.hpp\"\n"
    "const char* lexatlas::opencl::source_of(std::string_view name) {\n"
    "${cases}    return nullptr;\n}\n")
