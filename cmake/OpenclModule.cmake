# lib/lexatlas/opencl.so. Its kernels travel as text, which the driver compiles.
find_package(OpenCL QUIET)
if(NOT OpenCL_FOUND)
    message(STATUS "No OpenCL headers or loader: building without the OpenCL module")
    return()
endif()

file(GLOB opencl_kernels CONFIGURE_DEPENDS gpu/opencl/kernels/*.cl)
set(script ${PROJECT_SOURCE_DIR}/cmake/EmbedKernels.cmake)
add_custom_command(OUTPUT opencl_sources.cpp DEPENDS ${opencl_kernels} ${script}
    COMMAND ${CMAKE_COMMAND} -DFOLDER=${PROJECT_SOURCE_DIR}/gpu/opencl/kernels
        -DOUTPUT=opencl_sources.cpp -P ${script})

file(GLOB opencl_sources CONFIGURE_DEPENDS gpu/opencl/*.cpp)
lexatlas_unite(opencl_sources)
lexatlas_module(opencl ${opencl_sources} opencl_sources.cpp)
target_compile_definitions(lexatlas_opencl PRIVATE CL_TARGET_OPENCL_VERSION=120)
target_link_libraries(lexatlas_opencl PRIVATE lexatlas_core OpenCL::OpenCL)
