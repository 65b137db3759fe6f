# lib/lexatlas/cuda.so, which the program loads when it wants a GPU.
find_program(CMAKE_CUDA_COMPILER nvcc PATHS /usr/local/cuda/bin)
if(NOT CMAKE_CUDA_COMPILER)
    message(STATUS "No nvcc: building for the CPU only")
    return()
endif()

set(CMAKE_CUDA_ARCHITECTURES 75-real 80-real 90 CACHE STRING "With PTX for later chips")
set(CMAKE_CUDA_STANDARD 20)
set(CMAKE_CUDA_RUNTIME_LIBRARY Static)
set(CMAKE_CUDA_VISIBILITY_PRESET hidden)
enable_language(CUDA)
find_package(CUDAToolkit 12 REQUIRED)
# CMake knows this flag only from 3.25.2 on.
set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)

file(GLOB cuda_sources CONFIGURE_DEPENDS gpu/cuda/*.cu gpu/cuda/*.cpp)
lexatlas_module(cuda ${cuda_sources})
target_link_libraries(lexatlas_cuda PRIVATE lexatlas_core CUDA::cudart_static)
target_compile_options(lexatlas_cuda PRIVATE
    "$<$<COMPILE_LANGUAGE:CUDA>:-lineinfo;--extended-lambda;--compiler-options=-Wall,-Wextra>"
    "$<$<AND:$<COMPILE_LANGUAGE:CUDA>,$<BOOL:${LEXATLAS_WERROR}>>:--Werror=all-warnings>")
