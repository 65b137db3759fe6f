#pragma once

#include "apps/label/workbench.hpp"
#include "apps/serve/http/server.hpp"

namespace lexatlas::label {

/// The page, and all that it asks of the workbench. The arguments must outlive it.
class Routes {
public:
    Routes(Workbench& workbench, const Corpus& corpus);

    void add_to(serve::Server& server);

private:
    /// Does what a request asks for, and may name the document to show next.
    using Command = std::function<std::optional<Index>(const Json&)>;

    void add_command(serve::Server& server, const std::string& path, Command command);
    /// A request's body. Throws if it comes from a page that was opened on other documents.
    [[nodiscard]] Json body_of(const serve::Request& request) const;
    [[nodiscard]] Index document_of(const Json& number) const;
    /// Those in "documents", or those that "query" finds but for "except".
    [[nodiscard]] std::vector<Index> chosen_in(const Json& body);
    [[nodiscard]] serve::Response state(std::optional<Index> shown, bool reviewing);

    Workbench& workbench_;
    const Corpus& corpus_;
    std::string fingerprint_;
    Finder finder_;
};

}  // namespace lexatlas::label
