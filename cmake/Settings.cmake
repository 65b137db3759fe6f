if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/lexatlas)
# An RPATH, unlike a RUNPATH, also serves the dependencies of the libraries that a package carries.
set(CMAKE_INSTALL_RPATH $ORIGIN/../lib)
add_link_options(-Wl,--disable-new-dtags)
# The build is laid out as an installation and linked as one. Otherwise CMake pads its RPATHs with
# empty entries, which make the loader take libraries from the user's working folder.
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

include_directories(${PROJECT_SOURCE_DIR})

# No fused multiply-add unless the code asks for one: placing a document must give the same bits on
# every processor. Without errno, the maths functions are single instructions.
add_compile_options(
    "$<$<COMPILE_LANGUAGE:CXX>:-ffp-contract=off;-fno-math-errno;-Wall;-Wextra;-Wpedantic>"
    "$<$<AND:$<COMPILE_LANGUAGE:CXX>,$<BOOL:${LEXATLAS_WERROR}>>:-Werror>")
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    # GCC 12 sees faults that are not there in std::string, std::vector and std::variant.
    add_compile_options(
        "$<$<COMPILE_LANGUAGE:CXX>:-Wno-restrict;-Wno-array-bounds;-Wno-stringop-overflow>"
        "$<$<COMPILE_LANGUAGE:CXX>:-Wno-maybe-uninitialized>")
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    # It takes a source that a unit includes for a header.
    add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wno-subobject-linkage>")
endif()

if(LEXATLAS_SANITIZE)
    add_compile_options(-O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all
        -D_GLIBCXX_ASSERTIONS)
    add_link_options(-fsanitize=address,undefined)
endif()
if(LEXATLAS_FUZZ)
    add_compile_options(-O1 -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all
        -Wno-deprecated-declarations -D_GLIBCXX_ASSERTIONS -DHWY_COMPILE_ONLY_STATIC -mavx2)
    add_link_options(-fsanitize=address,undefined)
endif()

# Adds the page in views/pages/<name> to lexatlas_views.
function(lexatlas_page name)
    file(GLOB_RECURSE files CONFIGURE_DEPENDS views/pages/*)
    set(script ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake)
    add_custom_command(OUTPUT ${name}_page.cpp DEPENDS ${files} ${script}
        COMMAND ${CMAKE_COMMAND} -DPAGE=${PROJECT_SOURCE_DIR}/views/pages/${name}
            -DOUTPUT=${name}_page.cpp -P ${script})
    set_source_files_properties(${name}_page.cpp PROPERTIES COMPILE_OPTIONS -Wno-overlength-strings)
    target_sources(lexatlas_views PRIVATE ${name}_page.cpp)
endfunction()

# Replaces a list of sources by one unit for each folder among them, which includes its files. Most
# of a file's time goes into headers and templates that its neighbours need too. So names in unnamed
# namespaces must differ within a folder. Highway's files include themselves, and stay apart.
function(lexatlas_unite list)
    if(NOT LEXATLAS_UNITY)
        return()
    endif()
    set(units)
    foreach(source IN LISTS ${list})
        file(RELATIVE_PATH path ${PROJECT_SOURCE_DIR} ${source})
        string(REGEX REPLACE "/[^/]+(\\.[a-z]+)$" "\\1" unit ${path})
        if(path MATCHES "/simd_")
            list(APPEND units ${source})
        else()
            list(APPEND units ${PROJECT_BINARY_DIR}/units/${unit})
            string(APPEND ${PROJECT_BINARY_DIR}/units/${unit} "#include <${path}>\n")
        endif()
    endforeach()
    list(REMOVE_DUPLICATES units)
    foreach(unit IN LISTS units)
        if(DEFINED ${unit})
            file(CONFIGURE OUTPUT ${unit} CONTENT "${${unit}}")
        endif()
    endforeach()
    set(${list} ${units} PARENT_SCOPE)
endfunction()

# The static library lexatlas_<name>, from all sources in the folder <name>.
function(lexatlas_folder name)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.cpp)
    list(FILTER sources EXCLUDE REGEX
        "/((compute/(dnnl|mpi)|corpora/(arrow|excel)|features/http|pipeline/library)/[a-z_]+|eigen_routines|[a-z0-9]+_module).cpp$")
    lexatlas_unite(sources)
    add_library(lexatlas_${name} STATIC ${sources})
    target_link_libraries(lexatlas_${name} ${ARGN})
endfunction()

# lib/lexatlas/<name>.so, from the given sources. The program loads it when it needs it.
function(lexatlas_module name)
    add_library(lexatlas_${name} MODULE ${ARGN})
    set_target_properties(lexatlas_${name} PROPERTIES
        PREFIX "" OUTPUT_NAME ${name} INSTALL_RPATH $ORIGIN/..)
    if(NOT LEXATLAS_FUZZ)  # Clang leaves its sanitizers' runtime to the program.
        target_link_options(lexatlas_${name} PRIVATE -Wl,--no-undefined)
    endif()
    add_dependencies(lexatlas lexatlas_${name})
    install(TARGETS lexatlas_${name} DESTINATION lib/lexatlas COMPONENT program)
endfunction()

# Compiles the headers that nearly every file includes once, for all of these targets.
function(lexatlas_precompile first)
    target_precompile_headers(${first} PRIVATE <algorithm> <chrono> <cmath> <deque> <filesystem>
        <functional> <future> <map> <memory> <mutex> <numeric> <optional> <ranges> <set> <span>
        <sstream> <string> <unordered_map> <variant> <vector> <fmt/format.h>
        <cereal/archives/binary.hpp>)
    foreach(target IN LISTS ARGN)
        target_precompile_headers(${target} REUSE_FROM ${first})
    endforeach()
endfunction()
