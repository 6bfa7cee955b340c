#include <boost/json/value.hpp>
#include <fmt/core.h>

#include "classifier/map/html.hpp"
#include "classifier/map/svg.hpp"
#include "classifier/text/unicode.hpp"
#include "classifier/vectors/encoder/encoder.hpp"
#include "classifier/vectors/table.hpp"
#include "daemon/cli/invocation.hpp"
#include "daemon/cli/vectors/in_use.hpp"
#include "daemon/cli/vectors/subcommands.hpp"
#include "daemon/json_text.hpp"
#include "daemon/store/model_store.hpp"
#include "daemon/store/snapshot.hpp"
#include "daemon/store/store.hpp"
#include "daemon/store/vector_store.hpp"

namespace nearword {
namespace {

struct InfoArguments {
    std::string format = "text";
};

struct MapArguments {
    std::int64_t dimensions = 2;
    std::int64_t limit = 300;
};

const char* name_of(Splitting splitting) {
    if (splitting == Splitting::whole_words) return "whole words";
    return splitting == Splitting::word_piece ? "WordPiece" : "unigram";
}

void info(Invocation& invocation, const InfoArguments& arguments) {
    const auto table = table_in_use(invocation);
    boost::json::object facts{{"source", table->source()},
                              {"fingerprint", table->fingerprint()},
                              {"words", table->word_count()},
                              {"pieces", table->vocabulary().size() - table->word_count()},
                              {"dimensions", table->unpadded_dimensions()},
                              {"tokenizer", name_of(table->vocabulary().rules().splitting)},
                              {"bytes", table->bytes().size()}};
    if (has_state(invocation)) {
        const auto live = invocation.store().models().live();
        facts["used_by_model"] = live && live->info.vectors == table->fingerprint();
        if (const auto encoder = invocation.store().vectors().encoder())
            facts["encoder"] = encoder->source();
        facts["second_look"] = Snapshot::load(invocation.store())->second_look() != nullptr;
    }
    if (arguments.format == "json") return fmt::print("{}\n", json_text(facts));
    for (const auto& fact : facts) {
        const auto* text = fact.value().if_string();
        fmt::print("{:<15}{}\n", std::string_view(fact.key()),
                   text != nullptr ? printable(*text) : json_text(fact.value()));
    }
}

void map(Invocation& invocation, const MapArguments& arguments) {
    const auto filter = Snapshot::load(invocation.store());
    const auto& model = filter->model();
    if (!model)
        throw filter->problem().value_or(
            Failure(Exit::no_input, "there is no model yet; `nearword train` makes one"));
    const auto table = model->vectors() ? model->vectors() : table_in_use(invocation);
    const WordMap words =
        map_words(*table, model->known_words(arguments.limit), arguments.dimensions);
    if (words.words.empty()) throw Failure(Exit::bad_data, "none of the known words has a vector");
    fmt::print("{}", arguments.dimensions == 2 ? svg_of(words) : html_of(words));
}

}  // namespace

void add_vector_views(Command& vectors) {
    Command describing = vectors.subcommand("info", "Describe the vectors in use");
    describing.option("--format", describing.runs(info).format, "For people or for scripts")
        .one_of({"text", "json"});

    Command mapping = vectors.subcommand("map", "Draw the known words, on standard output");
    auto& wanted = mapping.runs(map);
    mapping.option("--dimensions", wanted.dimensions, "2 gives SVG (the default), 3 an HTML page")
        .between(2, 3);
    mapping.option("--limit", wanted.limit, "The most telling words (default: 300)")
        .between(1, 5000);
}

}  // namespace nearword
