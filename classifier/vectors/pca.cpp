#include "classifier/vectors/pca.hpp"

#include <algorithm>

#include <Eigen/Eigenvalues>

#include "classifier/support/parallel.hpp"

namespace nearword {
namespace {

using Rows = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

constexpr Eigen::Index max_fitted_rows = 50'000;
constexpr Eigen::Index rows_per_task = 4096;

}  // namespace

void keep_principal_components(FloatTable& table, std::size_t dimensions) {
    // Eigen orders its sums by these sizes, and a table's fingerprint must not depend on them.
    Eigen::setCpuCacheSizes(32 << 10, 512 << 10, 4 << 20);
    const auto count = static_cast<Eigen::Index>(table.tokens.size());
    const auto wanted = static_cast<Eigen::Index>(dimensions);
    Eigen::Map<Rows> rows(table.values.data(), count, static_cast<Eigen::Index>(table.dimensions));
    std::vector<float> values(count * dimensions);
    if (count > 0) {
        const auto fitted = rows.topRows(std::min(count, max_fitted_rows));
        const Eigen::RowVectorXf mean = fitted.colwise().mean();
        rows.rowwise() -= mean;
        const Eigen::MatrixXf scatter = fitted.transpose() * fitted;
        const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXf> solver(scatter);
        const Eigen::Index found = std::min(wanted, rows.cols());
        const Eigen::MatrixXf axes = solver.eigenvectors().rightCols(found).rowwise().reverse();

        Eigen::Map<Rows> projected(values.data(), count, wanted);
        parallel_for((count + rows_per_task - 1) / rows_per_task, [&](std::size_t task) {
            const Eigen::Index first = static_cast<Eigen::Index>(task) * rows_per_task;
            const Eigen::Index size = std::min(rows_per_task, count - first);
            projected.block(first, 0, size, found).noalias() = rows.middleRows(first, size) * axes;
        });
    }
    table.values = std::move(values);
    table.dimensions = dimensions;
}

void reduce_to(FloatTable& table, std::size_t dimensions) {
    if (dimensions != 0 && dimensions < table.dimensions)
        keep_principal_components(table, dimensions);
}

}  // namespace nearword
