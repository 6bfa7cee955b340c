// Run by the build: fit_starter_model FILE
#include <cstdio>
#include <exception>

#include "classifier/learning/trainer.hpp"

int main(int count, char** arguments) try {
    if (count != 2) return 1;
    nearword::replace_file(arguments[1], nearword::Trainer::fit_starter()->bytes(), 0644);
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
