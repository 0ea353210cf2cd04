#include "maths/matrix.h"

#include "support/error.h"

namespace lanewise::maths {

Matrix::Matrix(size_t rows, size_t columns, const std::function<Expr(size_t row, size_t column)>& element)
    : rows_(rows), columns_(columns) {
  for (size_t i = 0; i < rows * columns; ++i) elements_.push_back(element(i % rows, i / rows));
}

Exprs Matrix::column(size_t index) const {
  const std::span<const Expr> part = std::span(elements_).subspan(index * rows_, rows_);
  return {part.begin(), part.end()};
}

Matrix Matrix::transposed() const {
  return {columns_, rows_, [&](size_t i, size_t k) { return at(k, i); }};
}

Matrix Matrix::operator*(const Matrix& right) const {
  const Matrix rows = transposed();
  return {rows_, right.columns_, [&](size_t i, size_t k) { return dot(rows.column(i), right.column(k)); }};
}

Expr Matrix::cofactor(size_t row, size_t column) const {
  const auto skipping = [&](size_t i, size_t k) { return at(i < row ? i : i + 1, k < column ? k : k + 1); };
  const Expr minor = Matrix(rows_ - 1, columns_ - 1, skipping).determinant();
  return (row + column) % 2 == 0 ? minor : -minor;
}

Expr Matrix::determinant() const {
  if (rows_ != columns_) fail("the matrix is not square");
  if (rows_ == 1) return elements_[0];
  return dot(column(0), Matrix(rows_, 1, [&](size_t row, size_t first) { return cofactor(row, first); }).elements_);
}

Matrix Matrix::inverse() const {
  const Expr scale = 1 / determinant();
  return {rows_, columns_, [&](size_t i, size_t k) { return cofactor(k, i) * scale; }};
}

}  // namespace lanewise::maths
