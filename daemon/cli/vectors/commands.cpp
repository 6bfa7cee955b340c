#include "daemon/cli/commands.hpp"

#include "daemon/cli/vectors/subcommands.hpp"

namespace nearword {

void add_vectors_commands(Command& program) {
    Command vectors = program.subcommand("vectors", "Get, learn and explore word vectors");
    add_vector_sources(vectors);
    add_vector_learning(vectors);
    add_vector_questions(vectors);
    add_vector_views(vectors);
}

}  // namespace nearword
