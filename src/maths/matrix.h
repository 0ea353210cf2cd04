// Builds the products, determinants and inverses of small matrices.
#pragma once

#include <functional>

#include "maths/vectors.h"

namespace lanewise::maths {

// Holds the elements of a matrix, column by column.
class Matrix {
 public:
  Matrix(size_t rows, size_t columns, const std::function<Expr(size_t row, size_t column)>& element);

  const Exprs& elements() const { return elements_; }
  Matrix transposed() const;
  Matrix operator*(const Matrix& right) const;
  Expr determinant() const;
  Matrix inverse() const;

 private:
  Expr at(size_t row, size_t column) const { return elements_[(column * rows_) + row]; }
  Exprs column(size_t index) const;
  Expr cofactor(size_t row, size_t column) const;

  size_t rows_;
  size_t columns_;
  Exprs elements_;
};

}  // namespace lanewise::maths
