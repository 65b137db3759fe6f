#include "compute/schedule/device_list.hpp"

#include <set>

#include "core/names.hpp"
#include "core/strings.hpp"

namespace lexatlas {

std::vector<DeviceKind> parse_devices(std::string_view list, std::string_view what) {
    if (list == "auto") return {};
    std::set<DeviceKind> kinds;
    for (const std::string_view name : split(list, ','))
        kinds.insert(parse_name<DeviceKind>(trim(name), what));
    return {kinds.begin(), kinds.end()};
}

}  // namespace lexatlas
