# lib/lexatlas/mpi.so, which the program loads when mpirun has started it.
pkg_check_modules(open_mpi IMPORTED_TARGET ompi-c)
if(NOT open_mpi_FOUND)
    message(STATUS "No Open MPI: building for one machine only")
    return()
endif()

add_library(lexatlas_mpi MODULE compute/mpi/mpi_team.cpp)
set_target_properties(lexatlas_mpi PROPERTIES PREFIX "" OUTPUT_NAME mpi)
target_compile_definitions(lexatlas_mpi PRIVATE OMPI_SKIP_MPICXX)
target_link_libraries(lexatlas_mpi PRIVATE PkgConfig::open_mpi)
add_dependencies(lexatlas lexatlas_mpi)
