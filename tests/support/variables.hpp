#pragma once

#include <cstdlib>
#include <map>
#include <optional>
#include <string>

namespace lexatlas::test {

/// Changes environment variables, and puts them back. No other thread may be reading them.
class Variables {
public:
    Variables() = default;
    Variables(const Variables&) = delete;
    Variables(Variables&&) = delete;
    Variables& operator=(const Variables&) = delete;
    Variables& operator=(Variables&&) = delete;
    ~Variables() {
        for (const auto& [name, value] : earlier_) assign(name, value);
    }

    void set(const std::string& name, const std::optional<std::string>& value) {
        const char* now = secure_getenv(name.c_str());
        earlier_.try_emplace(name, now ? std::optional<std::string>(now) : std::nullopt);
        assign(name, value);
    }
    void unset(const std::string& name) { set(name, std::nullopt); }

private:
    static void assign(const std::string& name, const std::optional<std::string>& value) {
        // NOLINTNEXTLINE(concurrency-mt-unsafe)
        value ? setenv(name.c_str(), value->c_str(), 1) : unsetenv(name.c_str());
    }

    std::map<std::string, std::optional<std::string>> earlier_;
};

}  // namespace lexatlas::test
