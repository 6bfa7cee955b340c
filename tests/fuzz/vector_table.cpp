// Our own vector table, damaged behind a valid checksum.
#include "classifier/vectors/text_vector.hpp"
#include "tests/fuzz/fixtures.hpp"

namespace nearword {

void fuzz(std::string_view input) {
    static const std::array originals{small_table(Splitting::whole_words),
                                      small_table(Splitting::word_piece),
                                      small_table(Splitting::unigram)};
    const std::string_view original = originals[take_byte(input) % originals.size()]->bytes();
    const FileDescriptor file = file_holding(damaged(original, input));
    read_or_refuse([&] {
        const auto table = VectorTable::open("/proc/self/fd/" + std::to_string(file.get()));
        text_vector(*table, sample_mail);
        std::vector<float> query(table->dimensions());
        std::array<Neighbour, 3> nearest;
        if (!table->embed("meetings", query) && !table->embed("cash", query)) return;
        find_nearest(table->word_rows(), query, nearest);
        for (const Neighbour& neighbour : nearest) {
            if (neighbour.row == Neighbour::none) continue;
            table->read_row(table->row_of(table->word(neighbour.row)).value_or(0), query);
        }
    });
}

}  // namespace nearword
