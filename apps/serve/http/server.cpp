#include "apps/serve/http/server.hpp"

#include <fmt/format.h>
#include <sys/resource.h>

#include <atomic>
#include <boost/asio/post.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/thread_pool.hpp>
#include <csignal>

#include "apps/serve/http/connection.hpp"
#include "core/strings.hpp"

namespace lexatlas::serve {
namespace {

using namespace std::chrono_literals;
using Endpoint = asio::ip::tcp::endpoint;

constexpr std::size_t most_queued = 256;

Endpoint endpoint_of(const ServerOptions& options, asio::io_context& events) {
    boost::system::error_code failure;
    const auto found =
        asio::ip::tcp::resolver(events).resolve(options.host, std::to_string(options.port),
                                                asio::ip::tcp::resolver::numeric_service, failure);
    if (failure) {
        throw UsageError(fmt::format("--host: \"{}\" is not an address or a known name",
                                     printable(options.host)));
    }
    return *found.begin();
}

/// Half of the descriptors are left for files, and for clients that are being turned away.
std::size_t connections_allowed() {
    constexpr rlim_t most = 4096;
    rlimit limit{};
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = std::max(limit.rlim_cur, std::min(limit.rlim_max, 2 * most));
    setrlimit(RLIMIT_NOFILE, &limit);
    return std::min(most, limit.rlim_cur / 2);
}

}  // namespace

class Server::Network {
public:
    explicit Network(const ServerOptions& options)
        : endpoint_(endpoint_of(options, events_)),
          site_{.options = options, .guard = Guard(options, endpoint_.address().is_loopback())} {
        try {
            acceptor_ = Acceptor(events_, endpoint_);
        } catch (const boost::system::system_error& error) {
            throw Error(fmt::format("cannot listen on {}: {}; choose another --port, or 0 for any",
                                    url(), error.code().message()));
        }
        endpoint_ = acceptor_.local_endpoint();
        // `nohup` asks for it to be ignored.
        if (std::signal(SIGHUP, SIG_IGN) != SIG_IGN) signals_.add(SIGHUP);
    }

    Site& site() { return site_; }

    [[nodiscard]] std::string url() const {
        const std::string address = endpoint_.address().to_string();
        return fmt::format("http://{}:{}",
                           endpoint_.address().is_v6() ? '[' + address + ']' : address,
                           endpoint_.port());
    }

    void queue(const Handler& handler, Request request, Reply reply) {
        if (queued_ >= most_queued) throw Refusal(503, "the server is busy; try again");
        ++queued_;
        asio::post(worker_, [&, request = std::move(request), reply = std::move(reply)] {
            try {
                reply(handler(request));
            } catch (const std::exception&) {
                reply(Response::failure(std::current_exception()));
            }
            --queued_;
        });
    }

    void run() {
        signals_.async_wait([this](const boost::system::error_code&, int) { stop(); });
        accept();
        sweep();
        events_.run();
    }

private:
    using Acceptor = asio::basic_socket_acceptor<asio::ip::tcp, asio::io_context::executor_type>;

    /// Where it cannot go on, the next sweep takes it up again.
    void accept() {
        accepting_ = !site_.stopping && site_.connections.size() < most_connections_ * 3 / 2;
        if (!accepting_) return;
        acceptor_.async_accept([this](const boost::system::error_code& failure, Socket socket) {
            accepting_ = false;
            if (failure) return;
            const bool welcome = site_.connections.size() < most_connections_ || drop_slowest();
            const auto connection = std::make_shared<Connection>(std::move(socket), site_);
            if (welcome) {
                connection->read_head();
            } else {
                connection->refuse(Response::failure(503, "too many connections; try again"));
            }
            accept();
        });
    }

    bool drop_slowest() {
        Connection* slowest = std::ranges::min(site_.connections, {}, &Connection::waiting_since);
        if (slowest->waiting_since() > Clock::now() - 500ms) return false;
        slowest->close();
        return true;
    }

    /// While stopping: a client may pause for two seconds, and has three timeouts in all.
    [[nodiscard]] bool worth_waiting_for(const Connection& connection,
                                         Clock::time_point now) const {
        if (connection.last_progress() > now) return true;
        return !connection.idle() && std::max(connection.last_progress(), stopped_) > now - 2s &&
               stopped_ > now - duration_of(3 * site_.options.timeout);
    }

    /// One timer serves all connections. It also keeps `run` going for as long as any is left.
    void sweep() {
        const Clock::time_point now = Clock::now();
        for (Connection* connection : site_.connections) {
            connection->close_if_late(now);
            if (site_.stopping && !worth_waiting_for(*connection, now)) connection->close();
        }
        if (site_.stopping && site_.connections.empty()) return;
        if (!accepting_) accept();
        timer_.expires_after(site_.stopping ? 10ms : 250ms);
        timer_.async_wait([this](const boost::system::error_code&) { sweep(); });
    }

    void stop() {
        site_.stopping = true;
        stopped_ = Clock::now();
        acceptor_.close();
        // A second signal ends the process at once, but a closing terminal sends two by itself.
        signals_.clear();
        std::signal(SIGHUP, SIG_IGN);
        timer_.cancel();
    }

    asio::io_context events_{1};
    Endpoint endpoint_;
    Site site_;
    Acceptor acceptor_{events_};
    bool accepting_ = false;
    Clock::time_point stopped_;
    std::size_t most_connections_ = connections_allowed();
    asio::signal_set signals_{events_, SIGTERM, SIGINT};
    asio::steady_timer timer_{events_};
    std::atomic<std::size_t> queued_ = 0;
    asio::thread_pool worker_{1};
};

Server::Server(const ServerOptions& options) : network_(std::make_unique<Network>(options)) {}

Server::~Server() = default;

void Server::on(const std::string& method, const std::string& path, Handler handler) {
    on_deferred(method, path, [this, handler = std::move(handler)](Request request, Reply reply) {
        network_->queue(handler, std::move(request), std::move(reply));
    });
}

void Server::on_deferred(const std::string& method, const std::string& path,
                         DeferredHandler handler) {
    network_->site().routes[path][method] = std::move(handler);
}

std::string Server::url() const {
    return network_->url();
}

Traffic Server::traffic() const {
    const Site& site = network_->site();
    return {.connections = site.connections.size(), .responses = site.responses};
}

void Server::run() {
    network_->run();
}

}  // namespace lexatlas::serve
