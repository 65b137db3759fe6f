#include "core/modules.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include "core/error.hpp"
#include "core/host.hpp"

namespace lexatlas {

void* load_module(std::string_view name, const char* symbol) {
    const Path path =
        (program_folder() / fmt::format("../lib/lexatlas/{}.so", name)).lexically_normal();
    if (!std::filesystem::exists(path)) {
        throw DeviceError(
            fmt::format("this build has no {} module; install its toolkit and rebuild", name));
    }
    // Never closed: all that it makes or throws runs the module's code.
    void* module = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
    void* entry = module ? dlsym(module, symbol) : nullptr;
    if (!entry) throw DeviceError(dlerror());  // NOLINT(concurrency-mt-unsafe): glibc's is safe.
    return entry;
}

}  // namespace lexatlas
