#include <curl/curl.h>

#include <algorithm>
#include <exception>
#include <memory>
#include <new>

#include "core/strings.hpp"
#include "features/http/http.hpp"

namespace lexatlas {
namespace {

/// One request under way. No exception may pass through libcurl, so one is held until it returns.
struct Exchange {
    CURL* handle;
    const HttpRequest* request;
    HttpReply reply{};
    std::exception_ptr thrown{};

    static bool attempt(void* self, const auto& step) {
        auto& exchange = *static_cast<Exchange*>(self);
        try {
            if (!exchange.thrown) step(exchange);
        } catch (...) {
            exchange.thrown = std::current_exception();
        }
        return !exchange.thrown;
    }

    static std::size_t on_header(char* bytes, std::size_t /*one*/, std::size_t size, void* self) {
        const auto step = [line = std::string_view(bytes, size)](Exchange& exchange) {
            curl_easy_getinfo(exchange.handle, CURLINFO_RESPONSE_CODE, &exchange.reply.status);
            // A proxy's own reply may come first.
            if (line.starts_with("HTTP/")) exchange.reply.headers.clear();
            const std::size_t colon = line.find(':');
            if (colon == npos) return;
            exchange.reply.headers[ascii_lower(line.substr(0, colon))] =
                trim(line.substr(colon + 1));
        };
        return attempt(self, step) ? size : 0;
    }

    static std::size_t on_body(char* bytes, std::size_t /*one*/, std::size_t size, void* self) {
        const auto step = [body = std::string_view(bytes, size)](const Exchange& exchange) {
            exchange.request->receive(exchange.reply.status, body);
        };
        return attempt(self, step) ? size : 0;
    }

    static int on_pulse(void* self, curl_off_t /*to_get*/, curl_off_t /*got*/,
                        curl_off_t /*to_send*/, curl_off_t /*sent*/) {
        return attempt(self, [](const Exchange& exchange) { exchange.request->pulse(); }) ? 0 : 1;
    }
};

class CurlHttp final : public Http {
public:
    HttpReply send(const HttpRequest& request) override {
        CURL* const curl = handle_.get();
        if (!curl) throw std::bad_alloc();
        curl_slist* lines = nullptr;
        for (const std::string& line : request.headers) {
            lines = curl_slist_append(lines, line.c_str());
        }
        const std::unique_ptr<curl_slist, void (*)(curl_slist*)> owner(lines, curl_slist_free_all);

        Exchange exchange{.handle = curl, .request = &request};
        curl_easy_setopt(curl, CURLOPT_URL, request.url.c_str());
        curl_easy_setopt(curl, CURLOPT_NOBODY, request.receive ? 0L : 1L);
        curl_easy_setopt(curl, CURLOPT_HTTPHEADER, lines);
        curl_easy_setopt(curl, CURLOPT_USERAGENT, "lexatlas/" LEXATLAS_VERSION);
        if (!request.certificates.empty()) {
            curl_easy_setopt(curl, CURLOPT_CAINFO, request.certificates.c_str());
        }
        curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
        curl_easy_setopt(curl, CURLOPT_BUFFERSIZE, 1L << 18);
        curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, std::min(request.patience, 20L));
        curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
        curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, request.patience);
        curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, Exchange::on_header);
        curl_easy_setopt(curl, CURLOPT_HEADERDATA, &exchange);
        curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, Exchange::on_body);
        curl_easy_setopt(curl, CURLOPT_WRITEDATA, &exchange);
        curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, Exchange::on_pulse);
        curl_easy_setopt(curl, CURLOPT_XFERINFODATA, &exchange);
        curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);

        const CURLcode outcome = curl_easy_perform(curl);
        if (outcome != CURLE_OK) exchange.reply.failure = curl_easy_strerror(outcome);
        const char* redirect = nullptr;
        curl_easy_getinfo(curl, CURLINFO_REDIRECT_URL, &redirect);
        if (redirect) exchange.reply.redirect = redirect;
        // The handle outlives all that its options point to.
        curl_easy_reset(curl);
        if (exchange.thrown) std::rethrow_exception(exchange.thrown);
        return exchange.reply;
    }

private:
    std::unique_ptr<CURL, void (*)(CURL*)> handle_{curl_easy_init(), curl_easy_cleanup};
};

}  // namespace
}  // namespace lexatlas

extern "C" [[gnu::visibility("default")]] lexatlas::Http* lexatlas_http() {
    [[maybe_unused]] static const CURLcode once = curl_global_init(CURL_GLOBAL_DEFAULT);
    return new lexatlas::CurlHttp;
}
