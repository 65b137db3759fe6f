# cmake -DPROGRAM=bin/lexatlas -DOUTPUT=lexatlas.1 -P ManPage.cmake
#
# The man page is the program's own help, so the two cannot disagree.
function(add_help title)
    execute_process(COMMAND ${PROGRAM} ${ARGN} --help OUTPUT_VARIABLE help COMMAND_ERROR_IS_FATAL ANY)
    string(REPLACE "\\" "\\e" text "${help}")
    string(REPLACE "-" "\\-" text "${text}")
    string(REPLACE "\n" "\n\\&" text "${text}")
    file(APPEND ${OUTPUT} ".SH ${title}\n.nf\n${text}\n.fi\n")
    set(help "${help}" PARENT_SCOPE)
endfunction()

execute_process(COMMAND ${PROGRAM} --version OUTPUT_VARIABLE version OUTPUT_STRIP_TRAILING_WHITESPACE)
file(WRITE ${OUTPUT} ".TH LEXATLAS 1 \"\" \"${version}\"\n"
    ".SH NAME\nlexatlas \\- map and classify documents\n"
    ".SH SYNOPSIS\n.B lexatlas\n.I VERB\n[\\fIARGUMENT\\fR]...\n")
add_help(DESCRIPTION)
string(REGEX MATCHALL "\n  [a-z-]+  " verbs "${help}")
foreach(verb IN LISTS verbs)
    string(STRIP ${verb} verb)
    add_help("lexatlas ${verb}" ${verb})
endforeach()
file(APPEND ${OUTPUT} ".SH EXIT STATUS\n0 on success, 2 for a wrong call, and 1 for any other failure.\n"
    ".SH SEE ALSO\nThe manual, in share/doc/lexatlas.\n")
