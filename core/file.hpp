#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

namespace lexatlas {

using Path = std::filesystem::path;

/// Throws "PATH: cannot ACTION: <what errno says>".
[[noreturn]] void throw_system_error(const Path& path, std::string_view action);

/// Owns a file descriptor.
class Descriptor {
public:
    explicit Descriptor(int number = -1) : number_(number) {}
    Descriptor(const Descriptor&) = delete;
    Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
    Descriptor& operator=(const Descriptor&) = delete;
    Descriptor& operator=(Descriptor&& other) noexcept {
        std::swap(number_, other.number_);
        return *this;
    }
    ~Descriptor();

    [[nodiscard]] int get() const { return number_; }
    [[nodiscard]] bool is_open() const { return number_ >= 0; }

private:
    int number_;
};

/// "-" is standard input.
Descriptor open_for_reading(const Path& path);

/// The bytes of a file: mapped where it is a regular one, else read. Copies share them.
class FileBytes {
public:
    explicit FileBytes(const Path& path);
    [[nodiscard]] std::string_view view() const { return view_; }

private:
    std::shared_ptr<const void> owner_;
    std::string_view view_;
};

}  // namespace lexatlas
