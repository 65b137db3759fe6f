cmake_minimum_required(VERSION 3.22)
project(lexatlas VERSION 0.1.0 DESCRIPTION "Maps and classifies documents" LANGUAGES CXX)

option(LEXATLAS_CUDA "Build the CUDA module, if the toolkit is there" ON)
option(LEXATLAS_MPI "Build the MPI module, if Open MPI is there" ON)
option(LEXATLAS_OPENCL "Build the OpenCL module, if the headers are there" ON)
option(LEXATLAS_PYTHON "Build the Python module, with the nanobind of Python_EXECUTABLE" OFF)
option(LEXATLAS_TESTS "Build the tests" ON)
option(LEXATLAS_UNITY "Compile each folder as one unit, which halves a first build" ON)
option(LEXATLAS_SANITIZE "Build with ASan and UBSan" OFF)
option(LEXATLAS_FUZZ "Build the fuzzer, with Clang and its sanitizers" OFF)
option(LEXATLAS_WERROR "Treat warnings as errors" OFF)

include(cmake/Settings.cmake)
include(cmake/Dependencies.cmake)

# One target per folder. Each links only to those above it, and includes follow the same order.
lexatlas_folder(core PUBLIC fmt::fmt TBB::tbb ${CMAKE_DL_LIBS})
lexatlas_folder(compute PUBLIC lexatlas_core PRIVATE PkgConfig::highway)
include(cmake/Eigen.cmake)
lexatlas_folder(corpora PUBLIC lexatlas_core
    PRIVATE ICU::uc LibArchive::LibArchive LibXml2::LibXml2 ${csv_library})
lexatlas_folder(tokenize PUBLIC lexatlas_core
    PRIVATE ICU::uc LibXml2::LibXml2 ${nettle_library} ${stemmer_library})
lexatlas_folder(features PUBLIC lexatlas_compute lexatlas_corpora lexatlas_tokenize
    PRIVATE ${nettle_library})
lexatlas_folder(som PUBLIC lexatlas_features PRIVATE Eigen3::Eigen)
lexatlas_folder(svm PUBLIC lexatlas_features)
lexatlas_folder(views PUBLIC lexatlas_som lexatlas_svm PRIVATE ICU::uc)
lexatlas_page(map)
lexatlas_page(evaluation)
lexatlas_page(label)
lexatlas_folder(pipeline PUBLIC lexatlas_views)

file(GLOB library_sources CONFIGURE_DEPENDS pipeline/library/*.cpp)
lexatlas_unite(library_sources)
add_library(lexatlas_library SHARED ${library_sources})
target_link_libraries(lexatlas_library PRIVATE lexatlas_pipeline)
target_link_options(lexatlas_library PRIVATE -Wl,--exclude-libs,ALL)
target_compile_features(lexatlas_library PUBLIC cxx_std_20)
target_include_directories(lexatlas_library PUBLIC
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/pipeline/include> $<INSTALL_INTERFACE:include>)
# Settings are structs that later releases add to, so programs are compiled again for each.
set_target_properties(lexatlas_library PROPERTIES OUTPUT_NAME lexatlas EXPORT_NAME lexatlas
    SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

file(GLOB_RECURSE cli_sources CONFIGURE_DEPENDS apps/cli/*.cpp apps/label/*.cpp apps/serve/*.cpp)
lexatlas_unite(cli_sources)
add_executable(lexatlas ${cli_sources})
target_link_libraries(lexatlas PRIVATE lexatlas_pipeline Boost::program_options SQLite::SQLite3)
target_compile_definitions(lexatlas PRIVATE LEXATLAS_VERSION="${PROJECT_VERSION}")
lexatlas_precompile(lexatlas_core lexatlas_compute lexatlas_corpora lexatlas_tokenize
    lexatlas_features lexatlas_som lexatlas_svm lexatlas_views lexatlas_pipeline)
foreach(verb svm-train svm-predict svm-scale svm-grid)
    add_custom_command(TARGET lexatlas POST_BUILD
        COMMAND ${CMAKE_COMMAND} -E create_symlink lexatlas $<TARGET_FILE_DIR:lexatlas>/${verb})
endforeach()

include(cmake/DnnlModule.cmake)
include(cmake/HttpModule.cmake)
if(LEXATLAS_CUDA)
    include(cmake/CudaModule.cmake)
endif()
if(LEXATLAS_MPI)
    include(cmake/MpiModule.cmake)
endif()
if(LEXATLAS_OPENCL)
    include(cmake/OpenclModule.cmake)
endif()
if(LEXATLAS_PYTHON)
    include(cmake/PythonModule.cmake)
endif()
if(LEXATLAS_TESTS)
    include(cmake/Tests.cmake)
endif()
if(LEXATLAS_FUZZ)
    add_executable(lexatlas_fuzzer tests/fuzz/parsers_fuzzer.cpp)
    target_link_libraries(lexatlas_fuzzer PRIVATE lexatlas_pipeline -fsanitize=fuzzer)
endif()
include(cmake/Install.cmake)
