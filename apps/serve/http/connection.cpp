#include "apps/serve/http/connection.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <boost/asio/post.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/write.hpp>
#include <ranges>

#include "core/strings.hpp"

namespace lexatlas::serve {
namespace {

constexpr std::uint32_t max_head = 16 << 10;
/// A body up to this size is always let in, so that large ones cannot crowd it out.
constexpr std::size_t small_body = 16 << 10;
constexpr std::size_t least_room_for_bodies = std::size_t{64} << 20;
/// A client that moves fewer bytes a second runs out of time.
constexpr double slowest_rate = 32 << 10;

std::string_view view_of(boost::beast::string_view text) {
    return {text.data(), text.size()};
}

Response out_of_room() {
    return Response::failure(503, "the server is busy with other large requests; try again");
}

}  // namespace

Connection::Connection(Socket socket, Site& site) : socket_(std::move(socket)), site_(site) {
    Failure ignored;
    std::ignore = socket_.set_option(asio::ip::tcp::no_delay(true), ignored);
    site_.connections.insert(this);
}

Connection::~Connection() {
    site_.bytes_held -= bytes_held_;
    site_.connections.erase(this);
}

bool Connection::idle() const {
    Failure ignored;
    return parser_ && !parser_.value().got_some() && socket_.available(ignored) == 0;
}

void Connection::close_if_late(Clock::time_point now) {
    if (waiting_since_ < now - duration_of(site_.options.timeout)) close();
}

void Connection::close() {
    Failure ignored;
    std::ignore = socket_.close(ignored);
    waiting_since_ = Clock::time_point::max();
}

void Connection::wait_for_client() {
    waiting_since_ = last_progress_ = Clock::now();
}

void Connection::note_progress(std::size_t bytes) {
    last_progress_ = Clock::now();
    waiting_since_ += std::min(duration_of(static_cast<double>(bytes) / slowest_rate),
                               last_progress_ - waiting_since_);
}

bool Connection::hold(std::size_t bytes) {
    const std::size_t room = std::max(least_room_for_bodies, 2 * site_.options.max_body);
    site_.bytes_held -= std::exchange(bytes_held_, 0);
    if (bytes <= small_body) return true;
    if (site_.bytes_held > 0 && site_.bytes_held + bytes > room) return false;
    site_.bytes_held += bytes_held_ = bytes;
    return true;
}

void Connection::read_head() {
    parser_.emplace();
    parser_.value().header_limit(max_head);
    parser_.value().body_limit(site_.options.max_body);
    buffer_.max_size(max_head + site_.scratch.size());
    head_only_ = false;
    wait_for_client();
    http::async_read_header(socket_, buffer_, parser_.value(),
                            [self = shared_from_this()](const Failure& failure, std::size_t) {
                                failure ? self->refuse(failure) : self->take_head();
                            });
}

void Connection::refuse(const Failure& failure) {
    if (failure == http::error::body_limit) {
        refuse(Response::failure(
            413, fmt::format("the body is over {}; send less at a time, or raise --max-body",
                             format_bytes(site_.options.max_body))));
    } else if (failure == http::error::header_limit) {
        refuse(Response::failure(431, "the headers are over " + format_bytes(max_head)));
    } else if (failure.category() == make_error_code(http::error::bad_method).category() &&
               failure != http::error::end_of_stream) {
        refuse(Response::failure(400, "broken HTTP: " + failure.message()));
    }
}

void Connection::refuse(Response response) {
    keep_alive_ = false;
    request_ = {};
    respond(std::move(response));
}

void Connection::take_head() {
    last_progress_ = Clock::now();
    const auto& head = parser_.value().get();
    const auto header = [&](const char* name) { return view_of(head[name]); };
    head_only_ = head.method() == http::verb::head;
    keep_alive_ = head.keep_alive();
    request_ =
        Request::of(head_only_ ? "GET" : view_of(head.method_string()), view_of(head.target()));
    if (auto answer = site_.guard.check(request_, {.host = header("Host"),
                                                   .origin = header("Origin"),
                                                   .fetch_site = header("Sec-Fetch-Site"),
                                                   .fetch_mode = header("Sec-Fetch-Mode"),
                                                   .authorization = header("Authorization"),
                                                   .cookie = header("Cookie")})) {
        refuse(std::move(*answer));
        return;
    }
    const auto route = site_.routes.find(request_.path);
    if (route == site_.routes.end()) {
        refuse(Response::failure(
            404, fmt::format("there is no {}; there are {}", printable(request_.path),
                             fmt::join(std::views::keys(site_.routes), ", "))));
        return;
    }
    const auto handler = route->second.find(request_.method);
    if (handler == route->second.end()) {
        const std::string methods =
            fmt::to_string(fmt::join(std::views::keys(route->second), ", "));
        Response answer = Response::failure(405, request_.path + " takes " + methods);
        answer.headers.emplace_back("Allow", methods);
        refuse(std::move(answer));
        return;
    }
    handler_ = &handler->second;
    if (ascii_lower(header("Expect")) != "100-continue") {
        read_body();
        return;
    }
    static constexpr std::string_view go_on = "HTTP/1.1 100 Continue\r\n\r\n";
    asio::async_write(socket_, asio::buffer(go_on),
                      [self = shared_from_this()](const Failure& failure, std::size_t) {
                          if (!failure) self->read_body();
                      });
}

/// Memory is taken as the bytes come, and not as the client announces them.
void Connection::read_body() {
    while (!parser_.value().is_done() && buffer_.size() > 0) {
        auto& piece = parser_.value().get().body();
        piece = {.data = site_.scratch.data(), .size = site_.scratch.size()};
        Failure failure;
        buffer_.consume(parser_.value().put(buffer_.data(), failure));
        request_.body.append(site_.scratch.data(), site_.scratch.size() - piece.size);
        if (failure == http::error::need_more) break;
        if (failure && failure != http::error::need_buffer) {
            refuse(failure);
            return;
        }
    }
    if (!hold(request_.body.size())) {
        refuse(out_of_room());
    } else if (parser_.value().is_done()) {
        hand_over();
    } else if (buffer_.size() > max_head) {
        refuse(http::error::header_limit);
    } else {
        const std::size_t wanted =
            std::clamp(request_.body.size(), small_body / 4, site_.scratch.size());
        socket_.async_read_some(
            buffer_.prepare(wanted),
            [self = shared_from_this()](const Failure& failure, std::size_t bytes) {
                if (failure) return;
                self->buffer_.commit(bytes);
                self->note_progress(bytes);
                self->read_body();
            });
    }
}

void Connection::hand_over() {
    waiting_since_ = last_progress_ = Clock::time_point::max();
    if (buffer_.capacity() > small_body) buffer_.shrink_to_fit();
    // The reply gives its reference up to the network's thread, where alone a connection may end.
    const auto held = std::make_shared<std::shared_ptr<Connection>>(shared_from_this());
    const Reply reply = [held, executor = socket_.get_executor()](Response response) {
        asio::post(executor, [self = std::move(*held), response = std::move(response)]() mutable {
            self->respond(std::move(response));
        });
    };
    try {
        (*handler_)(std::exchange(request_, {}), reply);
    } catch (const std::exception&) {
        reply(Response::failure(std::current_exception()));
    }
}

void Connection::respond(Response response) {
    if (!hold(response.body.size())) response = out_of_room();
    ++site_.responses[response.status];
    response_.result(response.status);
    if (parser_ && parser_.value().is_header_done())
        response_.version(parser_.value().get().version());
    response_.set(http::field::content_type, response.type);
    response_.set(http::field::cache_control, "no-store");
    response_.set("X-Content-Type-Options", "nosniff");
    response_.set("X-Frame-Options", "DENY");
    for (const auto& [name, value] : response.headers) response_.set(name, value);
    response_.keep_alive(keep_alive_ && !site_.stopping);
    response_.content_length(response.body.size());
    if (!head_only_) response_.body() = std::move(response.body);
    parser_.reset();
    serializer_.emplace(response_);
    wait_for_client();
    write();
}

void Connection::write() {
    if (!serializer_.value().is_done()) {
        http::async_write_some(
            socket_, serializer_.value(),
            [self = shared_from_this()](const Failure& failure, std::size_t bytes) {
                self->note_progress(bytes);
                if (!failure) self->write();
            });
        return;
    }
    serializer_.reset();
    site_.bytes_held -= std::exchange(bytes_held_, 0);
    if (std::exchange(response_, {}).keep_alive()) {
        read_head();
        return;
    }
    Failure ignored;
    std::ignore = socket_.shutdown(Socket::shutdown_send, ignored);
    drain();
}

/// To close with bytes unread would reset the connection, and the client could lose the answer.
void Connection::drain() {
    socket_.async_read_some(asio::buffer(site_.scratch),
                            [self = shared_from_this()](const Failure& failure, std::size_t) {
                                if (!failure) self->drain();
                            });
}

}  // namespace lexatlas::serve
