#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "core/error.hpp"
#include "features/http/http.hpp"

namespace lexatlas {

/// The hub cannot be asked, or will not say. What is cached may still do.
class HubError : public Error {
public:
    using Error::Error;
};

/// What the hub says of one file.
struct HubEntry {
    /// Empty only for a missing file, where a mirror did not say at which commit it looked.
    std::string commit{};
    /// The SHA-256 of the bytes, or git's name for them. Empty if there is no such file.
    std::string digest{};
    /// The hub may leave it out for small files.
    std::optional<std::size_t> size{};
};

/// Asks the Hugging Face hub, or HF_ENDPOINT, for the files of one model.
class Hub {
public:
    /// Takes bytes of a file, and the place in it where they belong.
    using Sink = std::function<void(std::size_t offset, std::string_view bytes)>;

    /// Loads the HTTP module.
    explicit Hub(std::string model);

    [[nodiscard]] const std::string& model() const { return model_; }

    /// At main if `commit` is empty. The commit and the digest that come back are hexadecimal.
    HubEntry describe(const std::string& commit, const std::string& file);
    /// Asks for the file from `offset` on, though a server may begin at 0. Returns why the transfer
    /// broke off, or nothing.
    std::string read(const std::string& commit, const std::string& file, std::size_t offset,
                     const Sink& sink);

    [[noreturn]] void refuse_name(const std::string& commit) const;

private:
    [[nodiscard]] std::string address(const std::string& commit, const std::string& file) const;
    HttpReply follow(HttpRequest request, const std::function<bool(const HttpReply&)>& suffices);

    std::string model_;
    std::string endpoint_;
    std::string token_;
    std::unique_ptr<Http> http_;
};

}  // namespace lexatlas
