# lib/lexatlas/cuda.so, which the program loads when it wants a GPU.
find_program(CMAKE_CUDA_COMPILER nvcc PATHS /usr/local/cuda/bin)
if(NOT CMAKE_CUDA_COMPILER)
    message(STATUS "No nvcc: building for the CPU only")
    return()
endif()

execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --version OUTPUT_VARIABLE version)
string(REGEX MATCH "release ([0-9.]+)" version "${version}")
if(NOT CMAKE_MATCH_1 VERSION_GREATER_EQUAL 12)
    message(WARNING "Building without CUDA: ${CMAKE_CUDA_COMPILER} (${version}) is older than 12.0. "
        "Install a later toolkit, and name its nvcc in -DCMAKE_CUDA_COMPILER.")
    return()
endif()

# enable_language would end the whole build if nvcc cannot work with the host's compiler.
if(NOT lexatlas_nvcc_works STREQUAL "${CMAKE_CUDA_COMPILER}")
    separate_arguments(flags UNIX_COMMAND "$ENV{CUDAFLAGS} ${CMAKE_CUDA_FLAGS}")
    foreach(host IN ITEMS ${CMAKE_CUDA_HOST_COMPILER} $ENV{CUDAHOSTCXX})
        list(APPEND flags -ccbin ${host})
    endforeach()
    file(WRITE ${PROJECT_BINARY_DIR}/probe.cu "#include <memory>\n#include <span>\nint main() {}\n")
    execute_process(COMMAND ${CMAKE_CUDA_COMPILER} ${flags} -std=c++20 probe.cu -o probe
        WORKING_DIRECTORY ${PROJECT_BINARY_DIR} RESULT_VARIABLE failed ERROR_VARIABLE why)
    if(failed)
        message(WARNING "Building without CUDA: ${CMAKE_CUDA_COMPILER} cannot compile C++20 here. "
            "Name a g++ that it supports in -DCMAKE_CUDA_HOST_COMPILER.\n${why}")
        return()
    endif()
    set(lexatlas_nvcc_works ${CMAKE_CUDA_COMPILER} CACHE INTERNAL "")
endif()

set(CMAKE_CUDA_ARCHITECTURES 75-real 80-real 90 CACHE STRING "With PTX for later chips")
execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --list-gpu-code OUTPUT_VARIABLE known)
string(REGEX MATCHALL "[0-9]+" chips "${CMAKE_CUDA_ARCHITECTURES}")
foreach(chip IN LISTS chips)
    if(NOT known MATCHES "sm_${chip}\n")
        message(WARNING "This nvcc does not know sm_${chip}: building for sm_75 and all later chips")
        set(CMAKE_CUDA_ARCHITECTURES 75-real 80-real 90)
    endif()
endforeach()
set(CMAKE_CUDA_STANDARD 20)
set(CMAKE_CUDA_RUNTIME_LIBRARY Static)
set(CMAKE_CUDA_VISIBILITY_PRESET hidden)
enable_language(CUDA)
find_package(CUDAToolkit 12 REQUIRED)
# CMake knows this flag only from 3.25.2 on.
set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)

file(GLOB cuda_sources CONFIGURE_DEPENDS gpu/cuda/*.cu gpu/cuda/*.cpp)
lexatlas_unite(cuda_sources)
lexatlas_module(cuda ${cuda_sources})
target_link_libraries(lexatlas_cuda PRIVATE lexatlas_core CUDA::cudart_static)
# For `devices`. Of words such as "native" nothing is known, so they are taken to serve every chip.
foreach(kind IN ITEMS COMPILED:virtual PORTABLE:real)
    string(REPLACE : ";" kind ${kind})
    list(POP_BACK kind other)
    set(chips ${CMAKE_CUDA_ARCHITECTURES})
    list(FILTER chips EXCLUDE REGEX -${other}$)
    list(TRANSFORM chips REPLACE "^[a-z].*" 75)
    list(TRANSFORM chips REPLACE "[^0-9]" "")
    list(JOIN chips , chips)
    target_compile_definitions(lexatlas_cuda PRIVATE
        "$<$<COMPILE_LANGUAGE:CXX>:LEXATLAS_${kind}_CHIPS=${chips}>")
endforeach()
target_compile_options(lexatlas_cuda PRIVATE
    "$<$<COMPILE_LANGUAGE:CUDA>:-lineinfo;--extended-lambda;--compiler-options=-Wall,-Wextra>"
    "$<$<AND:$<COMPILE_LANGUAGE:CUDA>,$<BOOL:${LEXATLAS_WERROR}>>:--Werror=all-warnings>")

# lib/lexatlas/cuda_<name>.so, which cuda.so loads when a job needs those of NVIDIA's libraries. They
# are never carried. The loader seeks them in LD_LIBRARY_PATH, in NVIDIA's wheels beside ours, in this
# toolkit and in the usual one.
function(lexatlas_cuda_library name header)
    list(TRANSFORM ARGN PREPEND CUDA:: OUTPUT_VARIABLE libraries)
    list(GET libraries 0 first)
    find_file(${name}_header ${header} PATHS ${CUDAToolkit_INCLUDE_DIRS} NO_DEFAULT_PATH)
    if(NOT ${name}_header OR NOT TARGET ${first})
        message(WARNING "No ${ARGV2} in the CUDA toolkit: the work that needs it will run on the CPU")
        return()
    endif()
    lexatlas_module(cuda_${name} gpu/cuda/libraries/${name}.cpp)
    target_link_libraries(lexatlas_cuda_${name} PRIVATE -Wl,--as-needed ${libraries})
    target_link_options(lexatlas_cuda_${name} PRIVATE -Wl,--enable-new-dtags)
    if(CUDAToolkit_VERSION_MAJOR EQUAL 12)
        set(folders cublas cusolver cusparse nvjitlink)
    else()
        set(folders cu${CUDAToolkit_VERSION_MAJOR})
    endif()
    list(TRANSFORM folders REPLACE .+ $ORIGIN/../../../nvidia/\\0/lib)
    set_target_properties(lexatlas_cuda_${name} PROPERTIES
        INSTALL_RPATH "${folders};${CUDAToolkit_LIBRARY_DIR};/usr/local/cuda/lib64")
endfunction()

lexatlas_cuda_library(sparse cusparse.h cusparse cudart_static)
lexatlas_cuda_library(blas cublasLt.h cublasLt)
lexatlas_cuda_library(solver cusolverDn.h cusolver cublas)
