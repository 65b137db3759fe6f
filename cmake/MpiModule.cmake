# lib/lexatlas/mpi.so, which the program loads when mpirun has started it.
pkg_check_modules(open_mpi IMPORTED_TARGET ompi-c)
if(NOT open_mpi_FOUND)
    message(STATUS "No Open MPI: building for one machine only")
    return()
endif()

lexatlas_module(mpi compute/mpi/mpi_team.cpp)
target_compile_definitions(lexatlas_mpi PRIVATE OMPI_SKIP_MPICXX)
target_link_libraries(lexatlas_mpi PRIVATE PkgConfig::open_mpi)
