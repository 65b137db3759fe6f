cmake_minimum_required(VERSION 3.22)
project(sort_tickets LANGUAGES CXX)

find_package(lexatlas 0.1 REQUIRED)
add_executable(sort_tickets sort_tickets.cpp)
target_link_libraries(sort_tickets PRIVATE lexatlas::lexatlas)
