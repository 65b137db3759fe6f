#include <fmt/format.h>
#include <gmock/gmock.h>
#include <httplib.h>

#include <atomic>
#include <future>
#include <mutex>
#include <regex>
#include <thread>

#include "core/error.hpp"
#include "core/parallel.hpp"
#include "core/random.hpp"
#include "features/encoder/digest.hpp"
#include "features/encoder/hub_cache.hpp"
#include "features/encoder/model_files.hpp"
#include "tests/support/variables.hpp"
#include "tests/support/workspace.hpp"

namespace lexatlas::test {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::Contains;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

constexpr const char* head_commit = "0123456789abcdef0123456789abcdef01234567";
constexpr const char* weights_file = "model.safetensors";
constexpr const char* closed_port = "http://127.0.0.1:1";

/// A server on loopback, which logs each request as "METHOD TARGET RANGE AUTHORIZATION".
class Loopback {
public:
    explicit Loopback(const httplib::Server::Handler& handler) {
        server_.Get(".*",
                    [this, handler](const httplib::Request& request, httplib::Response& reply) {
                        const std::scoped_lock lock(mutex_);
                        log_.push_back(fmt::format("{} {} {} {}", request.method, request.target,
                                                   request.get_header_value("Range"),
                                                   request.get_header_value("Authorization")));
                        handler(request, reply);
                    });
        server_.set_keep_alive_max_count(1);
        url_ = fmt::format("http://127.0.0.1:{}", server_.bind_to_any_port("127.0.0.1"));
        thread_ = std::jthread([this] { server_.listen_after_bind(); });
        for (int wait = 0; wait < 5000 && !server_.is_running(); ++wait) {
            std::this_thread::sleep_for(std::chrono::milliseconds(1));
        }
    }
    Loopback(const Loopback&) = delete;
    Loopback(Loopback&&) = delete;
    Loopback& operator=(const Loopback&) = delete;
    Loopback& operator=(Loopback&&) = delete;
    ~Loopback() { server_.stop(); }

    [[nodiscard]] const std::string& url() const { return url_; }
    /// Those since the last call.
    std::vector<std::string> requests() {
        const std::scoped_lock lock(mutex_);
        return std::exchange(log_, {});
    }

private:
    httplib::Server server_;
    std::string url_;
    std::mutex mutex_;
    std::vector<std::string> log_;
    std::jthread thread_;
};

std::string noise(std::size_t size) {
    Random random(1);
    std::string bytes(size, '\0');
    for (char& c : bytes) c = static_cast<char>(random.next());
    return bytes;
}

/// A hub that has sentence-transformers/tiny, and keeps its weights on another host.
class MockHub : public testing::Test {
public:
    MockHub() {
        for (const char* name :
             {"HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE", "HF_HUB_OFFLINE", "TRANSFORMERS_OFFLINE",
              "HF_TOKEN", "HUGGING_FACE_HUB_TOKEN", "HF_TOKEN_PATH", "http_proxy", "all_proxy",
              "ALL_PROXY", "no_proxy", "NO_PROXY"}) {
            variables.unset(name);
        }
        variables.set("HF_HOME", here / "home");
        variables.set("HF_ENDPOINT", hub.url() + "/");
    }

    ModelFiles open(const std::string& name = "tiny", const std::string& revision = "") {
        return {name, revision, journal};
    }
    std::string content(const std::string& file) { return here.read(open().find(file).value()); }
    std::string refusal(const std::string& file, const std::string& name = "tiny",
                        const std::string& revision = "") {
        try {
            open(name, revision).find(file);
        } catch (const Error& error) {
            return error.what();
        }
        return "no refusal";
    }
    [[nodiscard]] Path cached(const std::string& path) const {
        return here / "home/hub/models--sentence-transformers--tiny" / path;
    }
    [[nodiscard]] Path blob() const { return cached("blobs/" + sha256_of(weights)); }
    [[nodiscard]] Path partial() const { return blob().string() + ".incomplete"; }

    void answer(const httplib::Request& request, httplib::Response& reply) const {
        const auto fail = [&](int status, const char* code) {
            reply.status = status;
            if (!is_mirror) reply.set_header("X-Error-Code", code);
        };
        std::smatch parts;
        const std::regex form(".*/sentence-transformers/(tiny|renamed)/resolve/(\\w+)/(.*)");
        if (!std::regex_match(request.path, parts, form)) {
            fail(unknown_status, "RepoNotFound");
        } else if (parts[1] == "renamed") {
            reply.set_redirect("/sentence-transformers/tiny/resolve/main/" + parts[3].str(), 307);
        } else if (parts[2] != "main" && parts[2] != head_commit) {
            fail(404, "RevisionNotFound");
        } else if (parts[3] == weights_file) {
            reply.set_header("X-Repo-Commit", commit);
            reply.set_header("X-Linked-Etag", '"' + etag.value_or(sha256_of(weights)) + '"');
            reply.set_header("X-Linked-Size", std::to_string(weights.size()));
            reply.set_redirect(weights_url.value_or(storage.url() + "/weights"));
        } else if (small_files.contains(parts[3])) {
            reply.set_header("X-Repo-Commit", commit);
            reply.set_header("ETag", "W/\"" + git_name_of(small_files.at(parts[3])) + '"');
            reply.set_content(small_files.at(parts[3]), "text/plain");
        } else {
            if (!is_mirror) reply.set_header("X-Repo-Commit", commit);
            fail(404, "EntryNotFound");
        }
    }

    void send_weights(httplib::Response& reply) {
        const auto provide = [this](std::size_t offset, std::size_t size, httplib::DataSink& sink) {
            const std::size_t sent = std::min({size, per_connection.load(), allowance.load()});
            allowance -= sent;
            sink.write(served.data() + offset, sent);
            return sent == size;
        };
        reply.set_content_provider(served.size(), "application/octet-stream", provide);
    }

    std::map<std::string, std::string> small_files{
        {"config.json", "{}"}, {"1_Pooling/config.json", "[1]"}, {"a b#?.txt", "odd"}};
    std::string weights = noise(300'000);
    std::string served = weights;
    std::string commit = head_commit;
    std::optional<std::string> etag;
    std::optional<std::string> weights_url;
    int unknown_status = 401;
    /// A mirror's errors have no headers.
    bool is_mirror = false;
    /// The bytes of weights after which a connection is cut, and after which all are.
    std::atomic<std::size_t> per_connection = SIZE_MAX;
    std::atomic<std::size_t> allowance = SIZE_MAX;

    Workspace here;
    Variables variables;
    std::vector<std::string> notes;
    Journal journal{[this](std::string_view line) { notes.emplace_back(line); }};
    Loopback storage{[this](const auto& /*request*/, auto& reply) { send_weights(reply); }};
    Loopback hub{[this](const auto& request, auto& reply) { answer(request, reply); }};
};

TEST(Digests, AreThoseOfTheStandardAndOfGit) {
    EXPECT_EQ(sha256_of("abc"), "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
    EXPECT_EQ(git_name_of(""), "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391");
}

TEST_F(MockHub, DownloadsIntoTheLayoutOfHuggingfaceHub) {
    ModelFiles files = open();
    EXPECT_EQ(files.find(weights_file), cached("snapshots") / head_commit / weights_file);
    EXPECT_EQ(files.name(), "sentence-transformers/tiny");
    EXPECT_EQ(files.revision(), head_commit);
    EXPECT_FALSE(files.is_folder());
    EXPECT_EQ(here.read(cached("refs/main")), head_commit);
    EXPECT_TRUE(here.read(blob()) == weights);
    EXPECT_EQ(read_symlink(files.find("1_Pooling/config.json").value()),
              "../../../blobs/" + git_name_of("[1]"));
    EXPECT_EQ(content("a b#?.txt"), "odd");
    EXPECT_EQ(here.read(open("renamed").find("config.json").value()), "{}");
    EXPECT_THAT(notes, ElementsAre());
}

TEST_F(MockHub, ALargeDownloadIsAnnouncedAndShowsProgress) {
    served = weights = std::string(11 << 20, 'w');
    std::vector<double> shares;
    journal.watch([&](const Progress& progress) { shares.push_back(progress.share); });
    open().find(weights_file);
    EXPECT_THAT(notes, ElementsAre(AllOf(StartsWith("downloading"), HasSubstr("11 MiB"))));
    ASSERT_GT(shares.size(), 2);
    EXPECT_TRUE(std::ranges::is_sorted(shares));
    EXPECT_EQ(shares.back(), 1);
}

TEST_F(MockHub, ASecondUseAsksNothing) {
    for (const bool mirror : {false, true}) {
        is_mirror = mirror;
        fs::remove_all(here / "home");
        for (const char* revision : {"", "", head_commit}) {
            const bool first = !exists(here / "home");
            ModelFiles files = open("tiny", revision);
            EXPECT_FALSE(files.find("modules.json"));
            EXPECT_TRUE(files.find(weights_file));
            EXPECT_FALSE(files.find("2_Dense/config.json"));
            EXPECT_EQ(hub.requests().empty(), !first);
        }
    }
}

TEST_F(MockHub, TheTokenGoesToTheHubAlone) {
    here.write("home/token", "from-file\n");
    open().find(weights_file);
    EXPECT_THAT(hub.requests(), Each(HasSubstr("Bearer from-file")));
    EXPECT_THAT(storage.requests(), ElementsAre(Not(HasSubstr("Bearer"))));
    variables.set("HF_TOKEN", "from-variable");
    open().find("config.json");
    EXPECT_THAT(hub.requests(), Each(HasSubstr("Bearer from-variable")));
}

TEST_F(MockHub, ACutConnectionIsResumed) {
    per_connection = 120'000;
    EXPECT_TRUE(content(weights_file) == weights);
    EXPECT_THAT(storage.requests(), ElementsAre(Not(HasSubstr("bytes")), HasSubstr("bytes=120000-"),
                                                HasSubstr("bytes=240000-")));
}

TEST_F(MockHub, TheNextRunResumesADownloadThatBrokeOff) {
    allowance = 100'000;
    EXPECT_THAT(refusal(weights_file), AllOf(HasSubstr("broke off"), HasSubstr("run again")));
    EXPECT_FALSE(exists(blob()));
    storage.requests();
    allowance = SIZE_MAX;
    EXPECT_TRUE(content(weights_file) == weights);
    EXPECT_THAT(storage.requests(), ElementsAre(HasSubstr("bytes=100000-")));
    EXPECT_FALSE(exists(partial()));
}

TEST_F(MockHub, ASpoiltRemnantIsReplaced) {
    for (const std::size_t size : {1000, 300'000, 400'000}) {
        fs::remove(blob());
        here.write(partial(), std::string(size, 'x'));
        EXPECT_TRUE(content(weights_file) == weights);
    }
}

TEST_F(MockHub, AlteredBytesAreNeverUsed) {
    for (const std::string& bytes : {"x" + weights.substr(1), weights.substr(1), weights + "x"}) {
        served = bytes;
        EXPECT_THAT(refusal(weights_file), HasSubstr("differs from what the hub published"));
        EXPECT_TRUE(fs::is_empty(cached("blobs")));
    }
    served = weights;
    EXPECT_TRUE(content(weights_file) == weights);
}

TEST_F(MockHub, AnAlteredCacheNamesTheFileToDelete) {
    for (const char* name : {weights_file, "config.json"}) {
        ModelFiles files = open();
        const Path path = files.find(name).value();
        const std::string sound = here.read(path);
        files.verify(path, sha256_of(sound));
        here.write(path, "altered");
        EXPECT_THAT([&] { files.verify(path, sha256_of("altered")); },
                    testing::ThrowsMessage<Error>(HasSubstr("delete " + canonical(path).string())));
        fs::remove(canonical(path));
        EXPECT_TRUE(content(name) == sound);
    }
}

TEST_F(MockHub, ABlobMayLinkToASharedStore) {
    ModelFiles files = open();
    const Path path = files.find(weights_file).value();
    fs::remove(blob());
    create_symlink(here.write("home/hub/blobs/aa/" + std::string(64, 'a'), weights), blob());
    EXPECT_NO_THROW(files.verify(path, sha256_of(weights)));
}

TEST_F(MockHub, AnUnknownNameOrCommitIsRefused) {
    for (const bool mirror : {false, true}) {
        is_mirror = mirror;
        for (const int status : {401, 403, 404}) {
            unknown_status = status;
            EXPECT_THAT(
                refusal("modules.json", "some/thing"),
                AllOf(StartsWith("some/thing: "), HasSubstr("spelling"), HasSubstr("HF_TOKEN")));
        }
        EXPECT_THAT(refusal("modules.json", "tiny", std::string(40, 'f')),
                    HasSubstr("at commit fff"));
    }
    unknown_status = 503;
    EXPECT_THAT(refusal("config.json", "some/thing"), HasSubstr("status 503; try again later"));
    EXPECT_THAT(here.files(), ElementsAre());
}

TEST_F(MockHub, WithoutTheHubOnlyTheCacheServes) {
    const std::array<std::array<const char*, 3>, 2> obstacles{
        {{"HF_HUB_OFFLINE", "1", "unset it"}, {"HF_ENDPOINT", closed_port, "cannot be reached"}}};
    for (const auto& [name, value, words] : obstacles) {
        fs::remove_all(here / "home");
        for (const char* file : {"config.json", weights_file}) {
            {
                Variables obstacle;
                obstacle.set(name, value);
                EXPECT_THAT(refusal(file), AllOf(HasSubstr(name), HasSubstr(words)));
                EXPECT_THAT(hub.requests(), ElementsAre());
            }
            open().find(file);
            hub.requests();
        }
        Variables obstacle;
        obstacle.set(name, value);
        EXPECT_EQ(content("config.json"), "{}");
        EXPECT_FALSE(open().find("modules.json"));
        EXPECT_FALSE(exists(cached(".no_exist")));
    }
    EXPECT_THAT(notes, ElementsAre(HasSubstr("did not say whether it has modules.json")));
}

TEST_F(MockHub, AProxyIsUsed) {
    variables.set("HF_ENDPOINT", closed_port);
    variables.set("http_proxy", hub.url());
    EXPECT_EQ(content("config.json"), "{}");
    EXPECT_THAT(hub.requests(), Contains(StartsWith(fmt::format("GET {}/", closed_port))));
}

TEST_F(MockHub, TheCacheIsWhereItsVariablesSay) {
    variables.unset("HF_HOME");
    variables.set("XDG_CACHE_HOME", here / "caches");
    EXPECT_THAT(open().find("config.json").value(), StartsWith(here / "caches/huggingface/hub/"));
    variables.set("HOME", here / "user");
    variables.set("HF_HUB_CACHE", "~/models");
    EXPECT_THAT(open().find("config.json").value(), StartsWith(here / "user/models/"));
    variables.set("HF_HUB_CACHE", here.write("file", "") / "hub");
    EXPECT_THAT(refusal("config.json"),
                AllOf(HasSubstr("cannot store"), HasSubstr("HF_HUB_CACHE")));
}

TEST_F(MockHub, AFullDiskIsNamed) {
    create_directories(cached("blobs"));
    fs::create_symlink("/dev/full", partial());
    EXPECT_THAT(refusal(weights_file), HasSubstr("make room"));
}

TEST_F(MockHub, UnsafeNamesWriteNothing) {
    for (const char* name :
         {"", "../tiny", "./tiny", "/no/such", "a/b/c", "a/..", "a--b/c", "a/b?c"}) {
        EXPECT_THAT(refusal("config.json", name), HasSubstr("no such folder")) << name;
    }
    EXPECT_THAT(refusal("config.json", "tiny", "../../x"), HasSubstr("is no commit"));
    for (const std::string& file : std::vector<std::string>{
             "", ".", "../x", "a/../../x", here / "x", "a/", "a\nb", std::string("..\0/x", 5)}) {
        EXPECT_THAT(refusal(file), HasSubstr("not within the model")) << file;
    }
    EXPECT_THAT(hub.requests(), ElementsAre());

    etag = "../../../../x";
    EXPECT_THAT(refusal(weights_file), HasSubstr("no commit and digest"));
    commit = "../../../../x";
    EXPECT_THAT(refusal("config.json"), HasSubstr("no commit and digest"));
    EXPECT_THAT(refusal("modules.json"), HasSubstr("no commit and digest"));
    EXPECT_THAT(here.files(), ElementsAre());
}

TEST_F(MockHub, RedirectsEndAndStayOnTheWeb) {
    weights_url = "file://" + here.write("local", weights).string();
    EXPECT_THAT(refusal(weights_file), HasSubstr("not HTTPS"));
    weights_url = "/sentence-transformers/tiny/resolve/main/model.safetensors";
    EXPECT_THAT(refusal(weights_file), HasSubstr("without end"));
}

TEST_F(MockHub, ADownloadWaitsForAnotherAndCanBeStopped) {
    std::stop_source stop;
    const auto fetch = [&](Journal& own) {
        run_on_threads(1, stop.get_token(),
                       [&] { ModelFiles("tiny", "", own).find(weights_file); });
    };
    {
        const Descriptor lock = HubCache("sentence-transformers/tiny").try_lock(sha256_of(weights));
        Journal waiting([&](std::string_view /*line*/) { stop.request_stop(); });
        EXPECT_THROW(fetch(waiting), Error);
        EXPECT_THAT(storage.requests(), ElementsAre());
    }
    stop = {};
    per_connection = 100'000;
    journal.watch([&](const Progress& /*progress*/) { stop.request_stop(); });
    EXPECT_THAT([&] { fetch(journal); }, testing::ThrowsMessage<Error>("stopped"));
    EXPECT_FALSE(exists(blob()));
    EXPECT_TRUE(content(weights_file) == weights);
}

TEST_F(MockHub, JobsSideBySideDownloadOnce) {
    std::array<std::future<std::string>, 3> jobs;
    for (auto& job : jobs)
        job = std::async(std::launch::async, [this] { return content(weights_file); });
    for (auto& job : jobs) EXPECT_TRUE(job.get() == weights);
    EXPECT_EQ(storage.requests().size(), 1);
}

TEST_F(MockHub, AFolderNeedsNoHub) {
    const Path config = canonical(here.write("model/config.json", "{}"));
    ModelFiles files = open(fs::relative(here / "model").string() + "/");
    EXPECT_TRUE(files.is_folder());
    EXPECT_EQ(files.name(), config.parent_path());
    EXPECT_EQ(files.find("config.json"), config);
    EXPECT_FALSE(files.find("modules.json"));
    EXPECT_EQ(files.revision(), "");
    files.verify(config, "anything");
    EXPECT_THAT(refusal("../config.json", files.name()), HasSubstr("not within the model"));
    EXPECT_THAT(refusal("config.json", config), HasSubstr("is a file"));
    EXPECT_THAT(hub.requests(), ElementsAre());
}

}  // namespace
}  // namespace lexatlas::test
