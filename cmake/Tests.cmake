find_package(GTest REQUIRED)
find_library(libsvm_library svm REQUIRED)
pkg_check_modules(httplib REQUIRED IMPORTED_TARGET cpp-httplib)

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS tests/*_test.cpp tests/support/*.cpp)
add_executable(lexatlas_tests ${test_sources})
target_link_libraries(lexatlas_tests PRIVATE
    lexatlas_pipeline lexatlas_library GTest::gmock GTest::gtest_main ${libsvm_library}
    PkgConfig::httplib)
# The time goes into the product, and the tests compile twice as fast like this.
target_compile_options(lexatlas_tests PRIVATE -O1)
target_precompile_headers(lexatlas_tests PRIVATE <gmock/gmock.h> <filesystem> <future> <fmt/format.h>)
add_dependencies(lexatlas_tests lexatlas)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/tests/stored ${PROJECT_BINARY_DIR}/share/stored SYMBOLIC)
