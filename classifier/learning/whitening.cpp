#include "classifier/learning/whitening.hpp"

#include <Eigen/Eigenvalues>

#include "classifier/vectors/arithmetic.hpp"

namespace nearword::learning {
namespace {

constexpr float shrinkage = 0.05F;  // of the mean variance: keeps empty directions from exploding

}  // namespace

Whitening::Whitening(std::span<const float> vectors, std::size_t dimensions)
    : mean_(dimensions), matrix_(dimensions * dimensions) {
    const auto size = static_cast<Eigen::Index>(dimensions);
    const auto count = static_cast<Eigen::Index>(vectors.size() / dimensions);
    if (count == 0) return;
    Eigen::MatrixXf centred = Eigen::Map<const Eigen::MatrixXf>(vectors.data(), size, count);
    Eigen::Map<Eigen::VectorXf> mean(mean_.data(), size);
    mean = centred.rowwise().mean();
    centred.colwise() -= mean;
    const Eigen::MatrixXf covariance = centred * centred.transpose() / static_cast<float>(count);
    const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXf> solver(covariance);
    const Eigen::ArrayXf variances = solver.eigenvalues().array().max(0);
    if (variances.sum() < 1e-6F) return;
    const Eigen::ArrayXf shrunk = variances + shrinkage * variances.mean();
    const Eigen::VectorXf factors = (shrunk * (variances / shrunk).sum()).rsqrt();
    const Eigen::MatrixXf scaled = solver.eigenvectors() * factors.asDiagonal();
    Eigen::Map<Eigen::MatrixXf>(matrix_.data(), size, size) =
        scaled * solver.eigenvectors().transpose();
}

std::vector<float> Whitening::apply(std::span<const float> centred) const {
    const std::size_t dimensions = mean_.size();
    std::vector<float> whitened(dimensions);
    for (std::size_t row = 0; row < dimensions; ++row) {
        whitened[row] = dot(std::span(matrix_).subspan(row * dimensions, dimensions), centred);
    }
    return whitened;
}

}  // namespace nearword::learning
