// sort_tickets LABELLED.csv TEXT: learns from a file, then labels one text and finds its topic.

#include <iostream>
#include <lexatlas/lexatlas.hpp>

int main(int count, char** arguments) try {
    if (count != 3) throw std::runtime_error("usage: sort_tickets LABELLED.csv TEXT");
    const lexatlas::Documents tickets{.files = {arguments[1]}};
    const lexatlas::Documents question{.texts = {arguments[2]}};

    const auto model = lexatlas::Model::train(tickets);
    const lexatlas::Answers answers = model.predict(question);
    const std::size_t best = answers.classes[0][0];
    std::cout << model.classes()[best] << ", with probability " << answers.scores[best] << '\n';

    const auto map = lexatlas::DocumentMap::build(tickets, {.clusters = 3});
    map.write_folder("map");
    if (const int cluster = map.place(question).clusters[0]; cluster >= 0)
        std::cout << "It lies in: " << map.names()[cluster] << '\n';
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
