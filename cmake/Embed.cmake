# cmake -DPAGE=views/pages/NAME -DOUTPUT=FILE.cpp -P Embed.cmake
#
# Makes the string lexatlas::NAME_page from NAME/page.html, in which each line "@include FILE"
# becomes that file. The scripts are modules for the linter's sake, and share one scope here.
get_filename_component(name ${PAGE} NAME)
file(READ ${PAGE}/page.html page)
string(REGEX MATCHALL "@include [^\n]+" includes "${page}")
foreach(include IN LISTS includes)
    string(REPLACE "@include " "" file "${include}")
    file(READ ${PAGE}/${file} text)
    string(REGEX REPLACE "\nimport [^;]*;" "" text "\n${text}")
    string(REPLACE "\nexport " "\n" text "${text}")
    string(REPLACE "${include}" "${text}" page "${page}")
endforeach()
file(WRITE ${OUTPUT} "#include \"views/pages.hpp\"\n"
    "const std::string_view lexatlas::${name}_page = R\"page(${page})page\";\n")
