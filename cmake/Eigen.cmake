# Adds Eigen's routines to lexatlas_compute, compiled with the given flags.
function(lexatlas_eigen name)
    add_library(lexatlas_eigen_${name} OBJECT compute/cpu/eigen_routines.cpp)
    target_link_libraries(lexatlas_eigen_${name} PRIVATE Eigen3::Eigen)
    target_compile_options(lexatlas_eigen_${name} PRIVATE -O2 -Wno-uninitialized ${ARGN})
    # The sizes of the caches set the order of the sums, and a processor's cores may differ in them.
    target_compile_definitions(lexatlas_eigen_${name} PRIVATE LEXATLAS_ROUTINES=eigen_${name}
        Eigen=Eigen_${name} EIGEN_NO_CPUID EIGEN_NO_DEBUG EIGEN_NO_IO EIGEN_MPL2_ONLY)
    target_sources(lexatlas_compute PRIVATE $<TARGET_OBJECTS:lexatlas_eigen_${name}>)
endfunction()

lexatlas_eigen(baseline)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
    lexatlas_eigen(avx2 -mavx2 -mfma)
    lexatlas_eigen(avx512 -mavx512f -mavx512dq -mavx512vl -mfma)
endif()
