cmake_minimum_required(VERSION 3.22)
project(lexatlas VERSION 0.1.0 LANGUAGES CXX)

option(LEXATLAS_CUDA "Build the CUDA module, if the toolkit is there" ON)
option(LEXATLAS_MPI "Build the MPI module, if Open MPI is there" ON)
option(LEXATLAS_TESTS "Build the tests" ON)
option(LEXATLAS_FUZZ "Build the fuzzer, with Clang and its sanitizers" OFF)
option(LEXATLAS_WERROR "Treat warnings as errors" OFF)

include(cmake/Settings.cmake)
include(cmake/Dependencies.cmake)

# One target per folder. Each links only to those above it, and includes follow the same order.
lexatlas_folder(core PUBLIC fmt::fmt TBB::tbb)
lexatlas_folder(compute PUBLIC lexatlas_core PRIVATE PkgConfig::highway ${CMAKE_DL_LIBS})
lexatlas_folder(corpora PUBLIC lexatlas_core
    PRIVATE ICU::uc LibArchive::LibArchive LibXml2::LibXml2 ${csv_library})
lexatlas_folder(tokenize PUBLIC lexatlas_core PRIVATE ICU::uc LibXml2::LibXml2 ${stemmer_library})
lexatlas_folder(features PUBLIC lexatlas_compute lexatlas_corpora lexatlas_tokenize)
lexatlas_folder(som PUBLIC lexatlas_features)
lexatlas_folder(svm PUBLIC lexatlas_features)
lexatlas_folder(views PUBLIC lexatlas_som lexatlas_svm PRIVATE ICU::uc)
lexatlas_page(map)
lexatlas_page(evaluation)
lexatlas_folder(pipeline PUBLIC lexatlas_views)

file(GLOB cli_sources CONFIGURE_DEPENDS apps/cli/*.cpp)
add_executable(lexatlas ${cli_sources})
target_link_libraries(lexatlas PRIVATE lexatlas_pipeline Boost::program_options)
set_source_files_properties(apps/cli/main.cpp PROPERTIES
    COMPILE_DEFINITIONS LEXATLAS_VERSION="${PROJECT_VERSION}")
lexatlas_precompile(lexatlas_core lexatlas_compute lexatlas_corpora lexatlas_tokenize
    lexatlas_features lexatlas_som lexatlas_svm lexatlas_views lexatlas_pipeline)
foreach(verb svm-train svm-predict svm-scale svm-grid)
    add_custom_command(TARGET lexatlas POST_BUILD
        COMMAND ${CMAKE_COMMAND} -E create_symlink lexatlas $<TARGET_FILE_DIR:lexatlas>/${verb})
endforeach()

if(LEXATLAS_CUDA)
    include(cmake/CudaModule.cmake)
endif()
if(LEXATLAS_MPI)
    include(cmake/MpiModule.cmake)
endif()
if(LEXATLAS_TESTS)
    include(cmake/Tests.cmake)
endif()
if(LEXATLAS_FUZZ)
    add_executable(lexatlas_fuzzer tests/fuzz/parsers_fuzzer.cpp)
    target_link_libraries(lexatlas_fuzzer PRIVATE lexatlas_pipeline -fsanitize=fuzzer)
endif()
