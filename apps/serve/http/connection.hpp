#pragma once

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/buffer_body.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/serializer.hpp>
#include <boost/beast/http/string_body.hpp>
#include <chrono>
#include <set>

#include "apps/serve/http/guard.hpp"

namespace lexatlas::serve {

namespace asio = boost::asio;
namespace http = boost::beast::http;

using Clock = std::chrono::steady_clock;
using Socket = asio::basic_stream_socket<asio::ip::tcp, asio::io_context::executor_type>;

class Connection;

inline Clock::duration duration_of(double seconds) {
    return std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(seconds));
}

/// What a server's connections share. Only the network's thread touches it.
struct Site {
    ServerOptions options;
    Guard guard;
    /// By path, and then by method.
    std::map<std::string, std::map<std::string, DeferredHandler>> routes{};
    std::set<Connection*> connections{};
    std::map<int, std::uint64_t> responses{};
    std::size_t bytes_held = 0;  ///< By large bodies, coming and going.
    bool stopping = false;
    /// Where each piece of a body lands, on its way to the request.
    std::vector<char> scratch = std::vector<char>(std::size_t{64} << 10);
};

/// One client: read a head, check it, read the body, wait for the handler, write, and again. It
/// lives for as long as an operation or a reply refers to it.
class Connection : public std::enable_shared_from_this<Connection> {
public:
    Connection(Socket socket, Site& site);
    Connection(const Connection&) = delete;
    Connection& operator=(const Connection&) = delete;
    ~Connection();

    void read_head();
    /// Answers without reading further, and hangs up.
    void refuse(Response response);

    /// Since when it has waited for its client, less the time that the client's bytes have earned.
    /// The end of time while a handler has its request.
    [[nodiscard]] Clock::time_point waiting_since() const { return waiting_since_; }
    /// When its client last sent or took anything. The end of time while a handler has its request.
    [[nodiscard]] Clock::time_point last_progress() const { return last_progress_; }
    /// Between two requests.
    [[nodiscard]] bool idle() const;
    void close_if_late(Clock::time_point now);
    void close();

private:
    using Failure = boost::system::error_code;

    void wait_for_client();
    void note_progress(std::size_t bytes);
    /// Counts a body of this size against the server's memory, in place of the last.
    [[nodiscard]] bool hold(std::size_t bytes);
    void refuse(const Failure& failure);
    void take_head();
    void read_body();
    void hand_over();
    void respond(Response response);
    void write();
    void drain();

    Socket socket_;
    Site& site_;
    boost::beast::flat_buffer buffer_;
    std::optional<http::request_parser<http::buffer_body>> parser_;
    Request request_;
    const DeferredHandler* handler_ = nullptr;
    http::response<http::string_body> response_;
    std::optional<http::response_serializer<http::string_body>> serializer_;
    bool keep_alive_ = false;
    bool head_only_ = false;
    std::size_t bytes_held_ = 0;
    Clock::time_point waiting_since_;
    Clock::time_point last_progress_;
};

}  // namespace lexatlas::serve
