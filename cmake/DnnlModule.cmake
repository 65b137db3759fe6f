# lib/lexatlas/dnnl.so, which the program loads when the CPU runs a sentence encoder. oneDNN's own
# CMake package would want OpenCL's headers too.
find_path(dnnl_folder oneapi/dnnl/dnnl.hpp)
find_library(dnnl_library dnnl)
if(NOT dnnl_folder OR NOT dnnl_library)
    message(WARNING "No oneDNN (libdnnl-dev): the CPU will not run sentence encoders")
    return()
endif()

lexatlas_module(dnnl compute/dnnl/packed_weights.cpp)
target_include_directories(lexatlas_dnnl SYSTEM PRIVATE ${dnnl_folder})
target_link_libraries(lexatlas_dnnl PRIVATE ${dnnl_library} gomp)
