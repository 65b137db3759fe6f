#pragma once

#include <cereal/archives/binary.hpp>
#include <cereal/types/array.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/utility.hpp>
#include <cereal/types/variant.hpp>
#include <cereal/types/vector.hpp>
#include <sstream>
#include <string>

// Values as bytes, for other ranks and for checkpoints. A struct lists its members in `serialize`.

namespace lexatlas {

template <class... Values>
std::string pack(const Values&... values) {
    std::ostringstream stream;
    cereal::BinaryOutputArchive{stream}(values...);
    return std::move(stream).str();
}

template <class T>
T unpack(std::string bytes) {
    std::istringstream stream(std::move(bytes));
    T value{};
    cereal::BinaryInputArchive{stream}(value);
    return value;
}

}  // namespace lexatlas
