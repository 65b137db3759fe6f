#include "lexatlas/devices.hpp"

#include "pipeline/report.hpp"

namespace lexatlas {

std::string describe_devices() {
    return list_devices({}).dump();
}

}  // namespace lexatlas
